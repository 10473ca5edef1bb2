find_package(glad REQUIRED)
find_package(glfw3 REQUIRED)
find_package(PNG REQUIRED)
# Found as plain libraries: ImGui's own package asks for SDL and Vulkan, and ImPlot has none.
find_library(imgui_library imgui REQUIRED)
find_library(implot_library implot REQUIRED)
find_library(egl_library EGL REQUIRED)
find_file(text_font fonts/Ubuntu-R.ttf PATHS ${CMAKE_PREFIX_PATH} REQUIRED)
find_file(strong_font fonts/Ubuntu-M.ttf PATHS ${CMAKE_PREFIX_PATH} REQUIRED)
find_file(number_font fonts/SourceCodePro-Regular.ttf PATHS ${CMAKE_PREFIX_PATH} REQUIRED)

# What the window shows and may ask for. It links neither Dear ImGui nor OpenGL.
file(GLOB model_sources CONFIGURE_DEPENDS model/*.cpp)
add_library(kernelscope_model STATIC ${model_sources})
compile_folders_together(kernelscope_model ${model_sources})
target_compile_options(kernelscope_model PRIVATE -O1)
target_precompile_headers(kernelscope_model REUSE_FROM common_headers)
target_link_libraries(kernelscope_model PUBLIC kernelscope_gpu)

# Our kernels' source, which the window shows. model/kernel_text.cpp reads it.
set(gpu "${PROJECT_SOURCE_DIR}/gpu")
file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  "${gpu}/*.cu" "${gpu}/*.cuh" "${gpu}/core/*.hpp" "${gpu}/filters/*.hpp")
list(TRANSFORM kernel_files PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE kernel_paths)
set(kernel_sources "${CMAKE_CURRENT_BINARY_DIR}/kernel_sources.txt")
add_custom_command(OUTPUT "${kernel_sources}"
  COMMAND awk -f cmake/join_sources.awk ${kernel_files} > "${kernel_sources}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" DEPENDS ${kernel_paths}
  COMMENT "Joining the kernels' sources" VERBATIM)
embed_file(kernelscope_model kernel_sources "${kernel_sources}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${model_sources})
add_library(kernelscope_ui STATIC ${sources})
compile_folders_together(kernelscope_ui ${sources})
target_compile_options(kernelscope_ui PRIVATE -O1)
if(KERNELSCOPE_IS_SANITIZED)
  optimise_folders(kernelscope_ui -Og gl panels style ui)
endif()
target_precompile_headers(kernelscope_ui REUSE_FROM common_headers)
target_link_libraries(kernelscope_ui
  PUBLIC kernelscope_model glad::glad ${imgui_library}
  PRIVATE glfw PNG::PNG ${implot_library} ${egl_library})
target_compile_definitions(kernelscope_ui PUBLIC IMGUI_DEFINE_MATH_OPERATORS GLFW_INCLUDE_NONE EGL_NO_X11)

foreach(font text_font strong_font number_font)
  embed_file(kernelscope_ui ${font} "${${font}}")
endforeach()
embed_file(kernelscope_ui icon "${PROJECT_SOURCE_DIR}/assets/kernelscope.png")
embed_file(kernelscope_ui tutorial "${PROJECT_SOURCE_DIR}/docs/tutorial.md")
foreach(shader cover.vert picture.frag surface.vert flat.frag relief.vert relief.frag)
  string(REPLACE "." "_" name ${shader})
  embed_file(kernelscope_ui ${name} "${PROJECT_SOURCE_DIR}/shaders/${shader}")
endforeach()
