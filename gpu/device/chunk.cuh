#pragma once

#include "gpu/core/brightness.hpp"
#include "gpu/device/launch.cuh"
#include "gpu/device/packed.cuh"

// A chunk is the words of a row that a thread loads or stores with one instruction.
namespace ks {

constexpr int widest_chunk = 4;  // words: 16 bytes

// The words that start at sample x of row y. With x the same for several rows, each row's address
// is one multiply-add, where signed numbers of samples would take four instructions.
template <class T>
__device__ auto* words_at(Plane<T> plane, int x, u32 y) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  using Word = std::conditional_t<std::is_const_v<T>, const u32, u32>;
  const u32 pitch = plane.stride * sizeof(T);
  return reinterpret_cast<Word*>(reinterpret_cast<Byte*>(plane.data + x) + u64{y} * pitch);
}

// Through the read-only path, which tells the compiler that no store can change these words.
template <int Words>
__device__ Pack<u32, Words> load_chunk(const u32* first) {
  if constexpr (Words == 4) {
    const uint4 chunk = __ldg(reinterpret_cast<const uint4*>(first));
    return {chunk.x, chunk.y, chunk.z, chunk.w};
  } else if constexpr (Words == 2) {
    const uint2 chunk = __ldg(reinterpret_cast<const uint2*>(first));
    return {chunk.x, chunk.y};
  } else {
    return {__ldg(first)};
  }
}

// A mask of a word's first `count` samples: none if that is negative, and all if it has no more.
template <class T>
__device__ u32 first_samples(int count) {
  return __funnelshift_lc(~0U, 0, max(count, 0) * sample_bits<T>);
}

// A mask of a word's integer samples that are at or above `cut`.
template <class T>
__device__ u32 bright_samples(u32 word, Wide<T> cut) {
  const u32 cuts = in_every_sample<T>(cut);
  const u32 if_reachable = cut > full_scale<T> ? 0 : ~0U;
  return (sizeof(T) == 1 ? __vcmpgeu4(word, cuts) : __vcmpgeu2(word, cuts)) & if_reachable;
}

// Whether so many threads give each of the device's multiprocessors that many warps.
inline bool gives_warps(const Device& device, i64 threads, int warps) {
  return threads >= i64{device.properties().multiProcessorCount} * warps * warp_size;
}

}  // namespace ks
