find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(libjpeg-turbo REQUIRED)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(exif REQUIRED IMPORTED_TARGET libexif)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebp libwebpdemux)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
list(FILTER sources EXCLUDE REGEX "/readers/[^/]*$")
add_library(kernelscope_app STATIC ${sources})
compile_folders_together(kernelscope_app ${sources})
target_compile_options(kernelscope_app PRIVATE -O2)
target_precompile_headers(kernelscope_app REUSE_FROM common_headers)
optimise_folders(kernelscope_app -O1 kernels programs session stored)
optimise_folders(kernelscope_app -Og command_line commands options)
if(KERNELSCOPE_IS_SANITIZED)
  # Sanitized, GCC wrongly warns of overflows inside std::vector.
  optimise_folders(kernelscope_app "-Og;-Wno-stringop-overflow" export formats kernels programs session sources stored)
endif()
target_link_libraries(kernelscope_app
  PUBLIC kernelscope_ui
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json libjpeg-turbo::jpeg PNG::PNG TIFF::TIFF PkgConfig::exif
    PkgConfig::webp pugixml::pugixml ZLIB::ZLIB)
target_compile_definitions(kernelscope_app PUBLIC KERNELSCOPE_VERSION="${PROJECT_VERSION}")

add_subdirectory(readers)

add_executable(kernelscope main.cpp)
target_link_libraries(kernelscope PRIVATE kernelscope_app)
use_private_libraries(kernelscope)
add_dependencies(kernelscope kernelscope_readers)
