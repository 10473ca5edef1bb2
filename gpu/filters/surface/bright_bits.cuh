#pragma once

// What tuned.cu and tuned_stack.cu share. A thread loads a chunk from each of 8 rows at once, and
// keeps one bit of each sample: whether it is bright. The bits take the place of their column's
// sample, so that one instruction then works on 8 rows of up to four columns.
//
//   row 0    s s s s
//    …                   →   a word: 76543210 76543210 76543210 76543210
//   row 7    s s s s         bit r of a column's byte: bright in row r
#include "gpu/device/chunk.cuh"
#include "gpu/filters/surface/surface.hpp"

namespace ks::surface {

constexpr int thread_rows = 8;

// A bit for each of a thread's rows and columns, laid out as above.
template <int Words>
struct ChunkBits {
  u32 word[Words];
};

// No integer sample reaches a cut above full scale. Such a cut does not fit in a packed sample
// either, so the kernels must not search with it.
template <class T>
KS_HOST_DEVICE bool can_be_reached(Wide<T> cut) {
  return std::is_floating_point_v<T> || cut <= full_scale<T>;
}

// Starts the loads of rows top, top + step, …, and does not wait for them. Rows below the image
// repeat its last row, and the callers accept no run that reaches them.
template <class T, int Words>
__device__ void load_rows(Plane<const T> image, int x, int top,
                          Pack<u32, Words> (&rows)[thread_rows], int step = 1) {
#pragma unroll
  for (int r = 0; r < thread_rows; ++r) {
    rows[r] = load_chunk<Words>(reinterpret_cast<const u32*>(
        image.data + (min(top + r * step, image.height - 1) * image.stride + x)));
  }
}

// Sets bit `row` in `bits` for each bright sample of `word`. __vcmpgeu4 and __vcmpgeu2 compare all
// samples at once, and give all ones for each that reaches the cut.
template <class T>
__device__ void mark_bright(u32& bits, u32 word, Wide<T> cut, int row) {
  const u32 marks = in_every_sample<T>(1U << row);
  if constexpr (std::is_floating_point_v<T>) {
    if (__uint_as_float(word) >= cut) bits += marks;  // the bit is clear, so adding sets it
  } else if constexpr (sizeof(T) == 2) {
    bits |= __vcmpgeu2(word, in_every_sample<T>(cut)) & marks;
  } else {
    bits |= __vcmpgeu4(word, in_every_sample<T>(cut)) & marks;
  }
}

template <class T, int Words>
__device__ ChunkBits<Words> bright_bits(const Pack<u32, Words> (&rows)[thread_rows], Wide<T> cut) {
  ChunkBits<Words> bright{};
#pragma unroll
  for (int r = 0; r < thread_rows; ++r) {
#pragma unroll
    for (int w = 0; w < Words; ++w) mark_bright<T>(bright.word[w], rows[r].at[w], cut, r);
  }
  return bright;
}

}  // namespace ks::surface
