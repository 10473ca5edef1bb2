#pragma once

#include "gpu/core/sample_type.hpp"

// Bit tricks on samples that are packed into a 32-bit word (SWAR: SIMD within a register). A word
// holds four u8 samples, two u16 or one f32, and its leftmost sample lies in its lowest bits.
namespace ks {

template <class T>
constexpr int sample_bits = 8 * sizeof(T);

template <class T>
constexpr int word_samples = sizeof(u32) / sizeof(T);

// A word with `value` in every sample. The product carries nothing from one sample into the next,
// as long as the value fits in a T.
template <class T>
__device__ constexpr u32 in_every_sample(u32 value) {
  return value * (sizeof(T) == 1 ? 0x01010101U : sizeof(T) == 2 ? 0x00010001U : 1U);
}

// The selector for __byte_perm(a, b, selector), which builds a word from any four bytes in one
// instruction. Bytes 0 to 3 are those of a, and 4 to 7 those of b; the lowest is named first.
__device__ constexpr u32 byte_order(u32 first, u32 second, u32 third, u32 fourth) {
  return first | second << 4 | third << 8 | fourth << 12;
}

// Byte `index` of a word, in one instruction where a shift and a mask are two.
__device__ inline u32 byte_of(u32 word, int index) {
  return __byte_perm(word, 0, byte_order(index, 4, 4, 4));
}

// Steps a loop over the set bits of a word, each of which __ffs finds. Subtracting 1 clears the
// lowest set bit and changes no bit above it.
__device__ inline u32 without_lowest_bit(u32 bits) {
  return bits & (bits - 1);
}

// A word in which each sample of `word` is replaced by the sample to its left. A funnel shift moves
// two words as one, so the first sample's neighbour comes from the word `before`.
template <class T>
__device__ u32 left_neighbours(u32 before, u32 word) {
  return __funnelshift_lc(before, word, sample_bits<T>);
}

template <class T>
__device__ u32 right_neighbours(u32 word, u32 after) {
  return __funnelshift_rc(word, after, sample_bits<T>);
}

// A float as an unsigned integer that sorts as the float does, as in a radix sort. The bits of a
// float grow with its magnitude. Inverting the negative floats reverses their order, and setting
// the sign bit of the others puts those on top.
__device__ inline u32 to_sortable(float value) {
  const int bits = __float_as_int(value);
  return bits ^ (bits >> 31 | 0x80000000U);
}

__device__ inline float from_sortable(u32 sortable) {
  return __uint_as_float(sortable ^ (~static_cast<int>(sortable) >> 31 | 0x80000000U));
}

}  // namespace ks
