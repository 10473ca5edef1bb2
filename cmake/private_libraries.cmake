# use_private_libraries(TARGET) lets a program see only those of the toolchain's libraries that it
# needs, through links in a folder beside it. The toolchain also holds libdrm, Wayland, expat and
# more, which the system's Mesa and drivers would otherwise load in place of their own.
set(private_folder lib/kernelscope) # of an installed program
set(links_folder kernelscope-libraries)
set(module_folder readers) # within either of those

# The compiler's own specs would add the toolchain's whole folder to the RPATH.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=specs
  OUTPUT_VARIABLE specs OUTPUT_STRIP_TRAILING_WHITESPACE)
file(READ "${specs}" specs)
string(REGEX MATCH "\\*link_command:\n([^\n]+\n)+" specs "${specs}")
string(REPLACE "-rpath " "-rpath-link " specs "${specs}")
file(WRITE "${PROJECT_BINARY_DIR}/no-rpath.specs" "${specs}\n")

function(link_privately target rpath folder)
  # One RPATH serves the built and the installed program, since CMake leaves an empty entry, which
  # means the current folder, in one that it is to rewrite.
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "${rpath}")
  # An RPATH, unlike a RUNPATH, also serves the libraries' own needs and what they open at run time.
  target_link_options(${target} PRIVATE
    "-specs=${PROJECT_BINARY_DIR}/no-rpath.specs" LINKER:--disable-new-dtags)
  add_custom_command(TARGET ${target} POST_BUILD
    COMMAND "${CMAKE_COMMAND}" "-Dprogram=$<TARGET_FILE:${target}>" "-Dtoolchain=${KERNELSCOPE_PREFIX}"
      "-Dobjdump=${CMAKE_OBJDUMP}" "-Dfolder=$<TARGET_FILE_DIR:${target}>/${folder}"
      -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/link_libraries.cmake"
    VERBATIM)
endfunction()

function(use_private_libraries target)
  link_privately(${target} "$ORIGIN/${links_folder};$ORIGIN/../${private_folder}/lib" ${links_folder})
endfunction()

# For a module that the program opens by its name. Its own libraries, OpenSSL and curl among them, lie
# in a folder that only the module searches, so no driver finds them.
function(use_module_libraries target)
  set_target_properties(${target} PROPERTIES PREFIX ""
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${links_folder}")
  link_privately(${target} "$ORIGIN/${module_folder}" ${module_folder})
endfunction()
