#pragma once

#include "gpu/device/launch.cuh"
#include "gpu/filters/surface/surface.hpp"

// What the two tuned kernels share: a thread loads 16 bytes from each of 8 rows at once, and turns
// them into a bit per sample.
namespace ks::surface {

constexpr int thread_rows = 8;
constexpr int thread_words = 4;

template <class T>
constexpr int word_samples = sizeof(u32) / sizeof(T);

template <class T>
constexpr int thread_columns = thread_words * word_samples<T>;

// The lowest bit of each sample of a word.
template <class T>
constexpr u32 lowest_bits = sizeof(T) == 1   ? 0x01010101
                            : sizeof(T) == 2 ? 0x00010001
                                             : 1;

// Sets `marks` in `bits`, for those samples of the word that are bright.
template <class T>
__device__ void mark_bright(u32& bits, u32 word, Wide<T> cut, u32 marks) {
  if constexpr (std::is_floating_point_v<T>) {
    if (__uint_as_float(word) >= cut) bits += marks;
  } else if constexpr (sizeof(T) == 2) {
    bits |= __vcmpgeu2(word, cut * lowest_bits<T>) & marks;
  } else {
    bits |= __vcmpgeu4(word, cut * lowest_bits<T>) & marks;
  }
}

// Rows past the end repeat the last; the search never accepts them.
template <class T>
__device__ void load_rows(Plane<const T> image, int x, int top, uint4 (&rows)[thread_rows],
                          int step = 1) {
#pragma unroll
  for (int r = 0; r < thread_rows; ++r) {
    rows[r] = __ldg(reinterpret_cast<const uint4*>(
        image.data + (min(top + r * step, image.height - 1) * image.stride + x)));
  }
}

// Sets bit r of a sample's place in `stacked` where its column is bright in row r.
template <class T>
__device__ void stack_brightness(const uint4 (&rows)[thread_rows], Wide<T> cut,
                                 u32 (&stacked)[thread_words]) {
#pragma unroll
  for (int r = 0; r < thread_rows; ++r) {
    const u32 words[thread_words] = {rows[r].x, rows[r].y, rows[r].z, rows[r].w};
#pragma unroll
    for (int w = 0; w < thread_words; ++w)
      mark_bright<T>(stacked[w], words[w], cut, lowest_bits<T> << r);
  }
}

}  // namespace ks::surface
