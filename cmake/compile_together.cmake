# Compiles the sources of each folder as one unit. Most of a small file's time goes to the standard
# headers and std::format, so this makes the build and clang-tidy several times quicker. Highway's
# files include themselves once for each instruction set, and stay apart.
function(compile_folders_together target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    file(STRINGS "${source}" dispatches REGEX "hwy/foreach_target.h")
    if(NOT dispatches)
      set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
