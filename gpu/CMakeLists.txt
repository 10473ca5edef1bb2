find_package(hwy REQUIRED)
find_package(TBB REQUIRED)

# Globbed, so that a new variant is its own file and a row in its filter's table.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
add_library(kernelscope_gpu STATIC ${sources})
target_link_libraries(kernelscope_gpu
  PUBLIC CUDA::cudart_static hwy::hwy
  PRIVATE CUDA::nppif CUDA::nppim TBB::tbb)
# SSE2 for any processor, AVX2 and AVX-512: the other targets add build time and no speed.
target_compile_definitions(kernelscope_gpu PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")
