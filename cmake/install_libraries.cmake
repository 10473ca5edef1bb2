# Run at install time: copies the toolchain's libraries that the program loads, and the licences of
# every package that has a part in it. The C library, the drivers and Mesa stay the system's.
cmake_minimum_required(VERSION 3.28...4.4)

# Opened at run time, by the SDL2 that Dear ImGui links, by NVRTC, by GLFW and by Dear ImGui.
file(GLOB opened "${toolchain}/lib/libSDL3.so.0" "${toolchain}/lib/libOpenGL.so.0"
  "${toolchain}/targets/x86_64-linux/lib/libnvrtc-builtins.so.[0-9][0-9].[0-9]")
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" LIBRARIES ${opened}
  RESOLVED_DEPENDENCIES_VAR needed CONFLICTING_DEPENDENCIES_PREFIX twice
  PRE_EXCLUDE_REGEXES "^(ld-linux|lib(c|m|dl|rt|pthread|resolv|util)\\.so)")

# Those whose code is compiled in, and the fonts.
set(packages cli11 cuda-cccl_linux-64 cuda-crt-dev_linux-64 cuda-cudart-dev_linux-64
  cuda-cudart-static_linux-64 font-ttf-source-code-pro font-ttf-ubuntu nlohmann_json)
set(names "")
foreach(library IN LISTS needed opened twice_FILENAMES)
  # CMake finds some in the system too, but the program loads the toolchain's.
  cmake_path(GET library FILENAME name)
  set(library "${toolchain}/lib/${name}")
  if(NOT EXISTS "${library}")
    message(FATAL_ERROR "${name} is not in the toolchain, so the package would need the system's.")
  endif()
  list(APPEND names "${name}")
  file(REAL_PATH "${library}" real)
  file(INSTALL "${real}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${library_folder}" RENAME "${name}" TYPE FILE)
endforeach()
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
