cmake_minimum_required(VERSION 3.28)
project(kernelscope VERSION 0.2.0 LANGUAGES CXX)
include(cmake/cuda_architectures.cmake)
enable_language(CUDA)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF) # clang-tidy cannot read the commands otherwise
set(CMAKE_CUDA_FLAGS_RELEASE "-O1 -DNDEBUG") # for the host's part, which only launches kernels
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)

# Every variant must round as the reference does, so nothing is fused into a multiply-add.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow=local;-Wno-missing-field-initializers;-ffp-contract=off>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;--expt-relaxed-constexpr;-lineinfo;-Xcompiler=-Wall>")
# GCC otherwise spends a tenth of its time on collecting garbage.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:--param=ggc-min-heapsize=1000000>")
include_directories("${PROJECT_SOURCE_DIR}")

string(REGEX MATCH "-fsanitize=address" KERNELSCOPE_IS_SANITIZED "${CMAKE_CXX_FLAGS}")

include(cmake/compile_together.cmake)
include(cmake/embed.cmake)
include(cmake/private_libraries.cmake)
# A later package sets this too, which would change every file's flags at the second configuring.
set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(CUDAToolkit REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
link_libraries(fmt::fmt)
include(cmake/precompiled_headers.cmake)

add_subdirectory(gpu)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(assets)
if(NOT KERNELSCOPE_IS_SANITIZED)
  add_subdirectory(benchmarks)
endif()

enable_testing()
add_subdirectory(tests)

include(cmake/package.cmake)
