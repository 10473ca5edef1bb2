find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)

# Globbed, so that a new variant is its own file and a row in its filter's table.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/stand_in/[^/]*$")
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cu)

add_library(kernelscope_gpu_headers INTERFACE)
target_link_libraries(kernelscope_gpu_headers INTERFACE CUDA::cudart_static hwy::hwy)
include("${PROJECT_SOURCE_DIR}/cmake/vector_targets.cmake")
target_compile_definitions(kernelscope_gpu_headers INTERFACE "HWY_DISABLED_TARGETS=(${unused_vector_targets})")

add_library(kernelscope_gpu STATIC ${sources})
compile_folders_together(kernelscope_gpu ${sources})
target_precompile_headers(kernelscope_gpu REUSE_FROM common_headers)
optimise_folders(kernelscope_gpu -Og calls capture host)
optimise_folders(kernelscope_gpu -O1 bench debug decode device guess plan runtime source user)
if(KERNELSCOPE_IS_SANITIZED)
  optimise_folders(kernelscope_gpu -Og bench debug decode guess plan ptx run runtime source user)
  # A captured program may pass any number as one of CUDA's enums, and gets CUDA's error for it.
  optimise_folders(kernelscope_gpu "-Og;-fno-sanitize=enum;-Wno-error=invalid-pch" calls)
  # Its networks have thousands of temporaries, and checks on their scopes and addresses take minutes
  # to compile.
  set_source_files_properties(filters/median/cpu.cpp PROPERTIES
    COMPILE_OPTIONS "-fno-sanitize-address-use-after-scope;-fno-sanitize=null,pointer-overflow,object-size")
  # Sanitized, the simulator and its checks are some 50 times slower, and tests of whole images would
  # take hours. Their own tests run again on the sanitized copy.
  optimise_folders(kernelscope_gpu "-O3;-fno-sanitize=all;-Wno-error=invalid-pch" check sim instructions)
  file(GLOB_RECURSE simulator_sources CONFIGURE_DEPENDS check/*.cpp sim/*.cpp)
  add_library(sanitized_simulator OBJECT ${simulator_sources})
  compile_folders_together(sanitized_simulator ${simulator_sources})
  target_precompile_headers(sanitized_simulator REUSE_FROM common_headers)
  target_link_libraries(sanitized_simulator PRIVATE kernelscope_gpu_headers TBB::tbb ZLIB::ZLIB)
endif()
target_link_libraries(kernelscope_gpu
  PUBLIC kernelscope_gpu_headers
  PRIVATE CUDA::nppif CUDA::nppim CUDA::nvrtc TBB::tbb ZLIB::ZLIB)

include("${PROJECT_SOURCE_DIR}/cmake/kernels.cmake")
# Kernels are never sanitized, so the sanitized build may link those of another preset's build.
if(KERNELSCOPE_KERNELS_PRESET)
  set(kernels_folder "${PROJECT_SOURCE_DIR}/build/${KERNELSCOPE_KERNELS_PRESET}/gpu")
  file(GLOB kernel_objects CONFIGURE_DEPENDS "${kernels_folder}/CMakeFiles/*_cu.dir/Unity/*.o")
  add_custom_target(borrowed_kernels
    COMMAND "${CMAKE_MAKE_PROGRAM}" -C "${kernels_folder}/.." gpu/kernels.ptx gpu/sass_counts.txt
    BYPRODUCTS ${kernel_objects} "${kernels_folder}/kernels.ptx" "${kernels_folder}/sass_counts.txt" VERBATIM)
  target_sources(kernelscope_gpu PRIVATE ${kernel_objects})
else()
  set(kernels_folder "${CMAKE_CURRENT_BINARY_DIR}")
  add_kernels(kernelscope_gpu ${kernel_sources})
endif()
embed_file(kernelscope_gpu kernels_ptx "${kernels_folder}/kernels.ptx")
embed_file(kernelscope_gpu sass_counts "${kernels_folder}/sass_counts.txt")
# The plain variants are the files that include their filter's plain.cuh.
foreach(source IN LISTS kernel_sources)
  file(STRINGS "${source}" is_plain REGEX "^#include .*/plain.cuh")
  if(is_plain)
    list(APPEND plain_sources "gpu/${source}")
  endif()
endforeach()
include("${PROJECT_SOURCE_DIR}/cmake/stepping_build.cmake")
embed_stepping_build(kernelscope_gpu ${plain_sources})
# sim/built_in.cpp says why.
target_link_options(kernelscope_gpu INTERFACE LINKER:--wrap=__cudaRegisterFunction)
embed_file(kernelscope_gpu kernel_prelude "${CMAKE_CURRENT_SOURCE_DIR}/user/prelude.cuh")
embed_file(kernelscope_gpu thrust_stand_ins "${CMAKE_CURRENT_SOURCE_DIR}/user/thrust.cuh")
embed_file(kernelscope_gpu opencl_prelude "${CMAKE_CURRENT_SOURCE_DIR}/source/opencl.cuh")
embed_file(kernelscope_gpu slots_prelude "${CMAKE_CURRENT_SOURCE_DIR}/plan/signature.cuh")
embed_file(kernelscope_gpu texture_references "${CMAKE_CURRENT_SOURCE_DIR}/source/texture_references.cuh")
embed_file(kernelscope_gpu removed_calls "${CMAKE_CURRENT_SOURCE_DIR}/capture/host/removed_calls.cuh")

add_subdirectory(capture/stand_in)
foreach(library runtime_stand_in driver_stand_in)
  embed_file(kernelscope_gpu ${library} "${CMAKE_CURRENT_BINARY_DIR}/capture/stand_in/lib${library}.so")
endforeach()

list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
set_source_files_properties(bench/conditions.cpp PROPERTIES COMPILE_DEFINITIONS
  "KERNELSCOPE_BUILD=\"kernelscope ${PROJECT_VERSION}, nvcc ${CMAKE_CUDA_COMPILER_VERSION} for ${architectures}, gcc ${CMAKE_CXX_COMPILER_VERSION}\"")
