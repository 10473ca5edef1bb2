# For scripts that have `toolchain` and `objdump`.
set(c_library "^(ld-linux|lib(c|m|dl|rt|pthread|resolv|util)\\.so)")
# These have to match the system's display server and drivers.
set(display_library "^lib(X|xcb|xkb|wayland|drm|GL|EGL|OpenGL)")

# The names of the libraries that a program or module loads, less those that match `left_out` and whatever
# only they need.
function(needed_libraries result program left_out)
  set(names "")
  if(NOT program MATCHES "\\.so$")
    # No header names these: SDL2, which Dear ImGui links, oneTBB and NVRTC open them at run time.
    file(GLOB names RELATIVE "${toolchain}/lib" "${toolchain}/lib/libSDL3.so.0"
      "${toolchain}/lib/libtbbmalloc.so.2" "${toolchain}/lib/libnvrtc-builtins.so.[0-9][0-9].[0-9]")
  endif()
  list(TRANSFORM names PREPEND "${toolchain}/lib/" OUTPUT_VARIABLE unread)
  list(APPEND unread "${program}")
  while(unread)
    execute_process(COMMAND "${objdump}" --private-headers ${unread}
      OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCHALL "NEEDED +[^\n]+" found "${headers}")
    list(TRANSFORM found REPLACE "NEEDED +" "")
    list(FILTER found EXCLUDE REGEX "${left_out}")
    list(REMOVE_DUPLICATES found)
    list(REMOVE_ITEM found ${names})
    list(APPEND names ${found})
    list(TRANSFORM found PREPEND "${toolchain}/lib/" OUTPUT_VARIABLE unread)
  endwhile()
  set(${result} "${names}" PARENT_SCOPE)
endfunction()
