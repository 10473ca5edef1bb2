pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(openjpeg REQUIRED IMPORTED_TARGET libopenjp2)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(kernelscope_readers MODULE ${sources})
compile_folders_together(kernelscope_readers ${sources})
target_compile_options(kernelscope_readers PRIVATE -O1)
# Of the program's code it has only the headers, and the sanitizers' runtimes where there are any.
if(NOT KERNELSCOPE_IS_SANITIZED)
  target_link_options(kernelscope_readers PRIVATE LINKER:--no-undefined)
endif()
target_link_libraries(kernelscope_readers PRIVATE PkgConfig::zip PkgConfig::openjpeg)
# DCMTK's CMake files would link all of its libraries, and HDF5 and matio have none that work.
foreach(name dcmdata dcmjpeg dcmjpls oflog ofstd hdf5 matio)
  find_library(${name}_library ${name} REQUIRED)
  target_link_libraries(kernelscope_readers PRIVATE "${${name}_library}")
endforeach()
use_module_libraries(kernelscope_readers)

# DCMTK looks for its dictionary in the toolchain, which a package does not have.
file(GLOB dictionary "${KERNELSCOPE_PREFIX}/share/dcmtk-*/dicom.dic")
embed_file(kernelscope_readers dicom_dictionary "${dictionary}")
