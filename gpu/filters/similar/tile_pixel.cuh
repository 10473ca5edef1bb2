#pragma once

// A pixel as the tile of tuned.cu holds it: in the form from which the fewest instructions make a
// key, which is a difference above a rank as window.cuh says. A pixel outside the image is one
// whose keys are all above `empty`, so the search needs no test of coordinates.
#include "gpu/filters/similar/window.cuh"

namespace ks::similar {

struct IntegerKeys {
  using Key = u32;
  static constexpr Key empty = 0x7fffffff;

  __device__ static bool beats(Key key, Key worst) { return key < worst; }
};

// Integer samples are stored above the rank's bits. __usad(a, b, c) is |a - b| + c, so a channel
// takes one instruction.
template <class T, int Channels>
struct TilePixel : IntegerKeys {
  u32 shifted[Channels];

  __device__ static TilePixel of(const T* samples) {
    TilePixel pixel;
#pragma unroll
    for (int c = 0; c < Channels; ++c) pixel.shifted[c] = samples[c] << rank_bits;
    return pixel;
  }

  // Shifted samples are below 2^29, so this one's keys lie between 2^31 and 2^32.
  __device__ static TilePixel outside() { return {{}, {0xa0000000}}; }

  __device__ Key key(TilePixel other, int rank) const {
    Key sum = rank;
#pragma unroll
    for (int c = 0; c < Channels; ++c) sum = __usad(shifted[c], other.shifted[c], sum);
    return sum;
  }
};

// 8-bit colour fits in a word, and __vsadu4 sums the absolute differences of two words' bytes.
template <>
struct TilePixel<u8, 3> : IntegerKeys {
  static constexpr u32 outside_bit = 0x80000000;
  u32 bytes;

  __device__ static TilePixel of(const u8* rgb) {
    return {{}, u32{rgb[0]} | u32{rgb[1]} << 8 | u32{rgb[2]} << 16};
  }

  __device__ static TilePixel outside() { return {{}, outside_bit}; }

  __device__ Key key(TilePixel other, int rank) const {
    return ((__vsadu4(bytes, other.bytes) << rank_bits) + rank) | (other.bytes & outside_bit);
  }
};

// A float's difference takes a word of its own. NaN is no candidate, so it also serves for outside.
template <int Channels>
struct TilePixel<float, Channels> {
  using Key = u64;
  static constexpr Key empty = Key{no_match} << 32 | no_rank;
  float samples[Channels];

  // A candidate's rank is above all those in the list, so only a smaller difference wins.
  __device__ static bool beats(Key key, Key worst) {
    return static_cast<u32>(key >> 32) < static_cast<u32>(worst >> 32);
  }

  __device__ static TilePixel of(const float* from) {
    TilePixel pixel;
#pragma unroll
    for (int c = 0; c < Channels; ++c) pixel.samples[c] = from[c];
    return pixel;
  }

  __device__ static TilePixel outside() { return {{std::numeric_limits<float>::quiet_NaN()}}; }

  __device__ Key key(TilePixel other, int rank) const {
    return Key{difference<float, Channels>(samples, other.samples)} << 32 | static_cast<u32>(rank);
  }
};

}  // namespace ks::similar
