# A project of its own, since libFuzzer needs clang and the rest is built by GCC.
cmake_minimum_required(VERSION 3.28)
cmake_path(SET root NORMALIZE "${CMAKE_CURRENT_SOURCE_DIR}/../..")
include("${root}/cmake/toolchain.cmake")
environment_folder(checks_prefix environment-checks.yml)
set(triple x86_64-conda-linux-gnu)
set(CMAKE_CXX_COMPILER "${checks_prefix}/bin/clang-22")
set(CMAKE_CXX_COMPILER_TARGET ${triple})
set(CMAKE_CXX_COMPILER_EXTERNAL_TOOLCHAIN "${KERNELSCOPE_PREFIX}")
set(CMAKE_SYSROOT "${KERNELSCOPE_PREFIX}/${triple}/sysroot")
set(CMAKE_CXX_FLAGS_INIT "--driver-mode=g++ -B${KERNELSCOPE_PREFIX}/${triple}/bin")
project(kernelscope_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
include("${root}/cmake/compile_together.cmake")

# Every folder that holds a parser is compiled again, with the checks.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${root}/app/formats/*.cpp" "${root}/app/stored/*.cpp"
  "${root}/gpu/core/*.cpp" "${root}/gpu/check/*.cpp" "${root}/gpu/debug/*.cpp"
  "${root}/gpu/guess/*.cpp"
  "${root}/gpu/plan/*.cpp" "${root}/gpu/ptx/*.cpp" "${root}/gpu/sim/*.cpp"
  "${root}/gpu/source/*.cpp" "${root}/gpu/user/*.cpp")
list(APPEND sources "${CMAKE_CURRENT_SOURCE_DIR}/entry.cpp" "${CMAKE_CURRENT_SOURCE_DIR}/parsers.cpp")
add_executable(fuzz ${sources})
compile_folders_together(fuzz ${sources})
target_include_directories(fuzz PRIVATE "${root}")
target_include_directories(fuzz SYSTEM PRIVATE "${KERNELSCOPE_PREFIX}/include" "${CUDAToolkit_ROOT}/include")
target_compile_definitions(fuzz PRIVATE _GLIBCXX_ASSERTIONS KERNELSCOPE_VERSION="fuzz")
set(checks -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_precompile_headers(fuzz PRIVATE "${root}/cmake/common_headers.hpp")
target_compile_options(fuzz PRIVATE ${checks} -O1 -gline-tables-only)
target_link_options(fuzz PRIVATE ${checks})

# Whatever else they call comes from the usual build. Where both define a function, ours comes first.
set(usual "${root}/build/$ENV{KERNELSCOPE_PRESET}")
file(GLOB archives CONFIGURE_DEPENDS "${usual}/*/libkernelscope_*.a")
file(GLOB libraries CONFIGURE_DEPENDS RELATIVE "${usual}/kernelscope-libraries" "${usual}/kernelscope-libraries/lib*")
list(TRANSFORM libraries PREPEND -l:)
target_link_options(fuzz PRIVATE LINKER:--allow-multiple-definition,--as-needed,--wrap=__cudaRegisterFunction)
target_link_directories(fuzz PRIVATE "${KERNELSCOPE_PREFIX}/lib")
target_link_libraries(fuzz PRIVATE -Wl,--start-group ${archives} -Wl,--end-group ${libraries} cudart_static EGL)
