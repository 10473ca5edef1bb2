# A project of its own, since libFuzzer needs clang and the rest is built by GCC.
cmake_minimum_required(VERSION 3.28)
set(root "${CMAKE_CURRENT_SOURCE_DIR}/../..")
include("${root}/cmake/toolchain.cmake")
set(triple x86_64-conda-linux-gnu)
set(CMAKE_CXX_COMPILER "${KERNELSCOPE_PREFIX}/bin/clang-22")
set(CMAKE_CXX_COMPILER_TARGET ${triple})
set(CMAKE_CXX_COMPILER_EXTERNAL_TOOLCHAIN "${KERNELSCOPE_PREFIX}")
set(CMAKE_SYSROOT "${KERNELSCOPE_PREFIX}/${triple}/sysroot")
set(CMAKE_CXX_FLAGS_INIT "--driver-mode=g++ -B${KERNELSCOPE_PREFIX}/${triple}/bin")
project(kernelscope_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
include("${root}/cmake/compile_together.cmake")

set(sources
  app/formats/bmp app/formats/decoding app/formats/file app/formats/npy app/formats/orientation app/formats/pnm
  app/formats/stored_array app/formats/text_cells app/formats/text_series app/formats/text_table
  app/stored/json app/stored/preferences app/stored/race_json app/formats/raw app/stored/record_json
  gpu/core/spacing gpu/core/block gpu/core/image gpu/core/param gpu/core/text
  gpu/user/contract gpu/user/declaration gpu/user/expression gpu/user/source_text
  tests/fuzz/entry tests/fuzz/parsers)
list(TRANSFORM sources REPLACE ".+" "${root}/\\0.cpp")
add_executable(fuzz ${sources})
compile_folders_together(fuzz ${sources})
target_include_directories(fuzz PRIVATE "${root}")
target_include_directories(fuzz SYSTEM PRIVATE "${KERNELSCOPE_PREFIX}/include" "${CUDAToolkit_ROOT}/include")
target_compile_definitions(fuzz PRIVATE _GLIBCXX_ASSERTIONS)
set(checks -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(fuzz PRIVATE ${checks} -O1 -gline-tables-only)
target_link_options(fuzz PRIVATE ${checks})

# The filters' tables come from the usual build. Where both define a function, ours comes first.
target_link_options(fuzz PRIVATE LINKER:--allow-multiple-definition)
target_link_directories(fuzz PRIVATE "${KERNELSCOPE_PREFIX}/lib")
target_link_libraries(fuzz PRIVATE "${root}/build/default/gpu/libkernelscope_gpu.a"
  cudart_static exif hwy nppc nppif nppim nvrtc tbb z)
