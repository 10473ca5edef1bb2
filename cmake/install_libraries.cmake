# Run at install time: copies the toolchain's libraries that the program loads, and the licences of
# every package that has a part in it. The C library and the display's libraries stay the system's.
cmake_minimum_required(VERSION 3.28...4.4)
include("${CMAKE_CURRENT_LIST_DIR}/needed_libraries.cmake")
needed_libraries(names "${c_library}|${display_library}")
foreach(name IN LISTS names)
  file(REAL_PATH "${toolchain}/lib/${name}" real)
  file(INSTALL "${real}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${library_folder}" RENAME "${name}" TYPE FILE)
endforeach()

# Those whose code is compiled in, and the fonts.
set(packages cli11 cuda-cccl_linux-64 cuda-crt-dev_linux-64 cuda-cudart-dev_linux-64
  cuda-cudart-static_linux-64 font-ttf-source-code-pro font-ttf-ubuntu nlohmann_json)
list(JOIN names "|" any_name)
string(REPLACE "+" "\\+" any_name "${any_name}")

file(GLOB records "${toolchain}/conda-meta/*.json")
foreach(record IN LISTS records)
  file(READ "${record}" json)
  string(JSON package GET "${json}" name)
  if(NOT package IN_LIST packages AND (package MATCHES "sysroot|_linux-64$" OR NOT json MATCHES "\"lib/(${any_name})\""))
    continue()
  endif()
  string(JSON unpacked GET "${json}" extracted_package_dir)
  if(NOT EXISTS "${unpacked}/info")
    message(FATAL_ERROR "${unpacked} has the licence of ${package} and is gone: delete ${toolchain} and build again.")
  endif()
  string(JSON version GET "${json}" version)
  string(JSON licence GET "${json}" license)
  string(APPEND index "${package} ${version}: ${licence}\n")
  if(EXISTS "${unpacked}/info/licenses")
    file(INSTALL "${unpacked}/info/licenses/" DESTINATION "${CMAKE_INSTALL_PREFIX}/${licence_folder}/${package}")
  endif()
endforeach()
# GCC's packages keep theirs elsewhere.
file(INSTALL "${toolchain}/share/licenses/gcc-libs" "${toolchain}/share/licenses/libstdc++"
  DESTINATION "${CMAKE_INSTALL_PREFIX}/${licence_folder}")
file(WRITE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/${licence_folder}/INDEX" "${index}")
