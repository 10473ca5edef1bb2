find_package(hwy REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
find_program(cuobjdump cuobjdump HINTS "${KERNELSCOPE_PREFIX}/bin" REQUIRED)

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
  optimise_folders(kernelscope_gpu -Og bench debug decode guess plan source user)
  # A captured program may pass any number as one of CUDA's enums, and gets CUDA's error for it.
  optimise_folders(kernelscope_gpu "-Og;-fno-sanitize=enum;-Wno-error=invalid-pch" calls)
  # Its networks have thousands of temporaries, and tracking their scopes takes minutes to compile.
  set_source_files_properties(filters/median/cpu.cpp PROPERTIES
    COMPILE_OPTIONS "-fno-sanitize-address-use-after-scope")
  # Sanitized, the simulator is some 50 times slower, and tests of whole images would take hours.
  # Its own tests run again on the sanitized copy.
  optimise_folders(kernelscope_gpu "-O3;-fno-sanitize=all;-Wno-error=invalid-pch" sim instructions)
  file(GLOB_RECURSE simulator_sources CONFIGURE_DEPENDS sim/*.cpp)
  add_library(sanitized_simulator OBJECT ${simulator_sources})
  compile_folders_together(sanitized_simulator ${simulator_sources})
  target_link_libraries(sanitized_simulator PRIVATE kernelscope_gpu_headers TBB::tbb ZLIB::ZLIB)
endif()
target_link_libraries(kernelscope_gpu
  PUBLIC kernelscope_gpu_headers
  PRIVATE CUDA::nppif CUDA::nppim CUDA::nvrtc TBB::tbb ZLIB::ZLIB)

# The kernels of a folder compile as one unit, and so into one object: most of a kernel's time goes
# to the standard headers, which nvcc reads once for each architecture and twice for the host.
list(TRANSFORM kernel_sources REPLACE "/[^/]*$" "" OUTPUT_VARIABLE kernel_folders)
list(REMOVE_DUPLICATES kernel_folders)
cmake_path(GET cuobjdump PARENT_PATH disassembler_folder)
foreach(folder IN LISTS kernel_folders)
  string(MAKE_C_IDENTIFIER "${folder}_cu" name)
  file(GLOB kernels "${folder}/*.cu")
  add_library(${name} OBJECT ${kernels})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${name} PRIVATE kernelscope_gpu_headers)
  target_sources(kernelscope_gpu PRIVATE "$<TARGET_OBJECTS:${name}>")
  add_custom_command(OUTPUT ${name}.counts
    COMMAND "${CMAKE_COMMAND}" -E env "NVDISASM_PATH=${disassembler_folder}"
      "${cuobjdump}" -sass "$<TARGET_OBJECTS:${name}>" > ${name}.sass
    COMMAND awk -f "${PROJECT_SOURCE_DIR}/cmake/count_sass.awk" ${name}.sass > ${name}.counts
    DEPENDS "$<TARGET_OBJECTS:${name}>" "${PROJECT_SOURCE_DIR}/cmake/count_sass.awk"
    COMMENT "Counting the instructions of gpu/${folder}" VERBATIM)
  list(APPEND counts ${name}.counts)
  add_custom_command(OUTPUT ${name}.ptx
    COMMAND "${cuobjdump}" -ptx "$<TARGET_OBJECTS:${name}>" > ${name}.dump
    COMMAND awk -f "${PROJECT_SOURCE_DIR}/cmake/keep_ptx.awk" ${name}.dump > ${name}.ptx
    DEPENDS "$<TARGET_OBJECTS:${name}>" "${PROJECT_SOURCE_DIR}/cmake/keep_ptx.awk"
    COMMENT "Keeping the PTX of gpu/${folder}" VERBATIM)
  list(APPEND modules ${name}.ptx)
endforeach()
add_custom_command(OUTPUT sass_counts.txt
  COMMAND "${CMAKE_COMMAND}" -E cat ${counts} > sass_counts.txt DEPENDS ${counts} VERBATIM)
add_custom_command(OUTPUT kernels.ptx
  COMMAND "${CMAKE_COMMAND}" -E cat ${modules} > kernels.ptx DEPENDS ${modules} VERBATIM)
embed_file(kernelscope_gpu kernels_ptx "${CMAKE_CURRENT_BINARY_DIR}/kernels.ptx")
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
embed_file(kernelscope_gpu sass_counts "${CMAKE_CURRENT_BINARY_DIR}/sass_counts.txt")

add_subdirectory(capture/stand_in)
foreach(library runtime_stand_in driver_stand_in)
  embed_file(kernelscope_gpu ${library} "${CMAKE_CURRENT_BINARY_DIR}/capture/stand_in/lib${library}.so")
endforeach()

list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
set_source_files_properties(bench/conditions.cpp PROPERTIES COMPILE_DEFINITIONS
  "KERNELSCOPE_BUILD=\"kernelscope ${PROJECT_VERSION}, nvcc ${CMAKE_CUDA_COMPILER_VERSION} for ${architectures}, gcc ${CMAKE_CXX_COMPILER_VERSION}\"")
