# Sets `unused_vector_targets` to the instruction sets for which Highway compiles nothing. SSE2 serves
# any processor, and beyond AVX2 and AVX-512 the targets add build time and no speed.
option(KERNELSCOPE_ANY_PROCESSOR "Compile for AVX2 and AVX-512, not only for the best that this processor has" OFF)
set(unused_vector_targets HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)
if(NOT KERNELSCOPE_ANY_PROCESSOR)
  file(STRINGS /proc/cpuinfo has_avx512 REGEX " avx512bw " LIMIT_COUNT 1)
  if(NOT has_avx512)
    string(APPEND unused_vector_targets |HWY_AVX3)
  elseif(NOT KERNELSCOPE_IS_SANITIZED) # whose tests run each target that the processor has
    string(APPEND unused_vector_targets |HWY_AVX2)
  endif()
endif()
