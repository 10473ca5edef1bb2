find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(libjpeg-turbo REQUIRED)
find_package(PNG REQUIRED)
find_package(TIFF REQUIRED)
pkg_check_modules(exif REQUIRED IMPORTED_TARGET libexif)

file(GLOB sources CONFIGURE_DEPENDS commands/*.cpp io/*.cpp session/*.cpp)
add_library(kernelscope_app STATIC ${sources})
target_link_libraries(kernelscope_app
  PUBLIC kernelscope_ui CLI11::CLI11
  PRIVATE nlohmann_json::nlohmann_json libjpeg-turbo::turbojpeg PNG::PNG TIFF::TIFF PkgConfig::exif)
target_compile_definitions(kernelscope_app PUBLIC KERNELSCOPE_VERSION="${PROJECT_VERSION}")

add_executable(kernelscope main.cpp)
target_link_libraries(kernelscope PRIVATE kernelscope_app)
