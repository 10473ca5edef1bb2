#pragma once

#include "gpu/device/launch.cuh"
#include "gpu/device/packed.cuh"
#include "gpu/filters/erode/erode.hpp"

namespace ks::erode {

// The samples of a 32-bit word. `pick` takes the minimum (to dilate, the maximum) of two or three
// words, sample by sample. Hopper's DPX instructions do that for three pairs of 16-bit numbers at
// once; on older GPUs the compiler expands the same intrinsics.
template <class T, class Pick>
struct Word {
  u32 held;

  __device__ static Word from(u32 bits) { return {bits}; }
  __device__ u32 bits() const { return held; }

  // The word that starts `Skipped` samples into `a`, and goes on in `b`.
  template <int Skipped>
  __device__ static Word across(Word a, Word b) {
    return Skipped == 0 ? a : Word{right_neighbours<T>(a.held, b.held)};
  }

  // The samples of a where those of `mask` are all ones, and elsewhere those of b.
  __device__ friend Word blend(Word mask, Word a, Word b) {
    return {(a.held & mask.held) | (b.held & ~mask.held)};
  }

  __device__ friend Word pick(Word a, Word b) {
    if constexpr (std::is_floating_point_v<T>) {
      return {__float_as_uint(Pick::of(__uint_as_float(a.held), __uint_as_float(b.held)))};
    } else {
      return {Pick::is_min ? __vminu2(a.held, b.held) : __vmaxu2(a.held, b.held)};
    }
  }

  __device__ friend Word pick(Word a, Word b, Word c) {
    if constexpr (std::is_floating_point_v<T>) {
      return pick(pick(a, b), c);
    } else {
      return {Pick::is_min ? __vimin3_u16x2(a.held, b.held, c.held)
                           : __vimax3_u16x2(a.held, b.held, c.held)};
    }
  }
};

// No instruction picks among bytes, so bytes are picked as the high halves of 16-bit numbers. That
// is exact whatever the low halves hold: they only decide between equal high halves.
//
//   odd  = the word        (s0 s1) (s2 s3)    picks s1 and s3
//   even = the word << 8   ( 0 s0) (s1 s2)    picks s0 and s2
template <class Pick>
struct Word<u8, Pick> {
  Word<u16, Pick> even, odd;

  __device__ static Word from(u32 bits) { return {{bits << 8}, {bits}}; }
  __device__ u32 bits() const { return __byte_perm(even.held, odd.held, byte_order(1, 5, 3, 7)); }

  // Moving on by a sample makes the odd samples the even ones, which takes no instruction.
  template <int Skipped>
  __device__ static Word across(Word a, Word b) {
    using Pair = Word<u16, Pick>;
    const Pair from[] = {a.even, a.odd, Pair::template across<1>(a.even, b.even),
                         Pair::template across<1>(a.odd, b.odd), b.even};
    return {from[Skipped], from[Skipped + 1]};
  }

  __device__ friend Word blend(Word mask, Word a, Word b) {
    return {blend(mask.even, a.even, b.even), blend(mask.odd, a.odd, b.odd)};
  }

  __device__ friend Word pick(Word a, Word b) { return {pick(a.even, b.even), pick(a.odd, b.odd)}; }
  __device__ friend Word pick(Word a, Word b, Word c) {
    return {pick(a.even, b.even, c.even), pick(a.odd, b.odd, c.odd)};
  }
};

}  // namespace ks::erode
