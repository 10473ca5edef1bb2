find_program(cuobjdump cuobjdump HINTS "${KERNELSCOPE_PREFIX}/bin" REQUIRED)

# add_kernels(TARGET FILE...) compiles those files into TARGET, and writes their PTX to kernels.ptx and
# their counts of instructions to sass_counts.txt.
# The kernels of a folder compile as one unit, and so into one object: most of a kernel's time goes
# to the standard headers, which nvcc reads once for each architecture and twice for the host.
function(add_kernels target)
  list(TRANSFORM ARGN REPLACE "/[^/]*$" "" OUTPUT_VARIABLE kernel_folders)
  list(REMOVE_DUPLICATES kernel_folders)
  cmake_path(GET cuobjdump PARENT_PATH disassembler_folder)
  foreach(folder IN LISTS kernel_folders)
    string(MAKE_C_IDENTIFIER "${folder}_cu" name)
    file(GLOB kernels "${folder}/*.cu")
    add_library(${name} OBJECT ${kernels})
    set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_link_libraries(${name} PRIVATE kernelscope_gpu_headers)
    target_sources(${target} PRIVATE "$<TARGET_OBJECTS:${name}>")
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
endfunction()
