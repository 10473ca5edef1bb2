# Run after a program or module is linked: fills `folder` with links to the toolchain's libraries that it needs.
cmake_minimum_required(VERSION 3.28...4.4)
include("${CMAKE_CURRENT_LIST_DIR}/needed_libraries.cmake")

find_program(ldconfig ldconfig PATHS /sbin)
execute_process(COMMAND "${ldconfig}" -p OUTPUT_VARIABLE system_libraries)
needed_libraries(names "${program}" "${c_library}")
file(MAKE_DIRECTORY "${folder}")
file(LOCK "${folder}" DIRECTORY)
foreach(name IN LISTS names)
  string(FIND "${system_libraries}" "\t${name} (libc6,x86-64" in_system)
  # On a server with no OpenGL at all, the commands that draw nothing must still start.
  if(name MATCHES "${display_library}" AND NOT in_system EQUAL -1)
    file(REMOVE "${folder}/${name}")
  else()
    file(CREATE_LINK "${toolchain}/lib/${name}" "${folder}/${name}" SYMBOLIC)
  endif()
endforeach()
