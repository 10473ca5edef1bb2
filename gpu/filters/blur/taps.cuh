#pragma once

// The arithmetic of blur's `tuned`: the sums across and down, from sliding windows in registers.
//
// No integer is converted to a float or back. The bits of an integer below 2^24, read as a float,
// mean that integer times 2^-149, and a GPU computes with such subnormal numbers at full speed.
// Weights that are 2^126 times too large bring the products back among the normal numbers. Powers
// of two change no rounding, so the sums are the reference's.
#include <bit>

#include "gpu/device/chunk.cuh"
#include "gpu/filters/blur/blur.hpp"

namespace ks::blur {

constexpr int quad = 4;            // samples that are loaded together
constexpr int piece_columns = 16;  // of one row, which a thread sums across
constexpr int own_rows = 8;        // of one quad of columns, which a thread sums down

using Quad = Pack<float, quad>;

// A block's sums across, in shared memory. They lie in strips of 32 columns, so that the step from
// a row to the next is a constant whatever the block.
struct SharedSums {
  static constexpr int columns = 32;
  static constexpr int stride = columns + quad;  // keeps consecutive rows from bank conflicts

  float* data;
  int rows;

  __device__ float* at(u32 x, int row) const {
    return data + (x / columns * rows + row) * stride + x % columns;
  }
};

inline float weight_of(const Gaussian& gaussian, int offset) {
  return std::abs(offset) <= gaussian.radius ? gaussian.weights[offset + gaussian.radius] : 0;
}

// For 8-bit samples: how many times 2^-16 the weight is.
inline u32 whole_weight(const Gaussian& gaussian, int offset) {
  return static_cast<u32>(weight_of(gaussian, offset) * 0x1p16F);
}

// The weights as the kernels take them. A kernel whose `Radius` is not 0 has its loops unrolled for
// that radius, and serves those from half of it up.
struct Taps {
  int radius;                            // the kernel's
  int true_radius;                       // zeros make up the difference
  float across[2 * largest_radius + 1];  // these start at -radius
  float down[2 * largest_radius + 1];
  const uint2* matrices = nullptr;  // in place of `across` for 8-bit samples: see tensor_rows.cuh

  Taps(const Gaussian& gaussian, SampleType type, int kernel_radius)
      : radius(kernel_radius), true_radius(gaussian.radius), across{}, down{} {
    for (int d = -radius; d <= radius; ++d) {
      across[d + radius] = weight_of(gaussian, d) * (type == SampleType::u16 ? 0x1p126F : 1);
      down[d + radius] = weight_of(gaussian, d) * (type == SampleType::u8 ? 0x1p126F : 1);
    }
  }

  template <int Radius>
  __device__ int radius_for() const {
    return Radius > 0 ? Radius : radius;
  }

  // Floats leave those zeros out, since 0 times an infinite sample is not 0.
  template <int Radius, class T>
  __device__ bool leaves_out(int offset) const {
    return std::is_floating_point_v<T> && Radius > 0 && abs(offset) > max(Radius / 2, 1) &&
           abs(offset) > true_radius;
  }
};

template <class T>
using QuadWords = Pack<u32, sizeof(T)>;

__device__ inline void add_weighted(Quad& sums, float weight, const Quad& values) {
#pragma unroll
  for (int c = 0; c < quad; ++c) sums.at[c] = fmaf(weight, values.at[c], sums.at[c]);
}

// Adds what each quad of the window gives to the quad of sums in the same place, when the window
// lies `offset` samples to their right.
template <int Radius, class T, bool HasAllTaps>
__device__ void add_window(const Taps& taps, int offset, const QuadWords<T> (&window)[4],
                           float (&sums)[piece_columns]) {
  const int radius = taps.radius_for<Radius>();
#pragma unroll
  for (int apart = 1 - quad; apart < quad; ++apart) {
    if ((!HasAllTaps && abs(offset + apart) > radius) || taps.leaves_out<Radius, T>(offset + apart))
      continue;
    const float weight = taps.across[radius + offset + apart];
#pragma unroll
    for (int i = 0; i < piece_columns; ++i) {
      const int s = i % quad + apart;
      if (s < 0 || s >= quad) continue;
      const u32 word = window[i / quad].at[s * sizeof(T) / quad];
      const u32 sample = sizeof(T) == 4 ? word : s % 2 == 0 ? word & 0xffff : word >> 16;
      sums[i] = fmaf(weight, __uint_as_float(sample), sums[i]);
    }
  }
}

// Stores the sums of the 16 columns that start at `samples`.
template <int Radius, class T>
__device__ void sum_across(const Taps& taps, const T* samples, float* to) {
  const int reach = ceil_div(taps.radius_for<Radius>(), quad);
  const auto* quads = static_cast<const QuadWords<T>*>(__builtin_assume_aligned(samples, 16));
  QuadWords<T> window[4];
#pragma unroll
  for (int i = 1; i < 4; ++i) window[i] = quads[i - 1 - reach];
  float sums[piece_columns]{};
#pragma unroll(Radius > 0 ? Radius : 1)
  for (int step = -reach; step <= reach; ++step) {
#pragma unroll
    for (int i = 0; i < 3; ++i) window[i] = window[i + 1];
    window[3] = quads[step + 3];
    if (abs(step) < reach - 1) {
      add_window<Radius, T, true>(taps, step * quad, window, sums);
    } else {
      add_window<Radius, T, false>(taps, step * quad, window, sums);
    }
  }
#pragma unroll
  for (int i = 0; i < piece_columns; i += quad)
    store_pack<quad>(to + i, {sums[i], sums[i + 1], sums[i + 2], sums[i + 3]});
}

// `row(i)` loads the sums across of the thread's columns, from `radius` rows above its first.
template <int Radius, class T, class Row>
__device__ void sum_down(const Taps& taps, Row row, Quad (&sums)[own_rows]) {
  const int count = 2 * taps.radius_for<Radius>() + 1;
  Quad window[own_rows];  // a ring, whose indices are constants once a round is unrolled
#pragma unroll
  for (int r = 0; r < own_rows - 1; ++r) window[r] = row(r);
  const auto add_tap = [&](int first, int i) {
    window[(i + own_rows - 1) % own_rows] = row(first + i + own_rows - 1);
    if (taps.leaves_out<Radius, T>(first + i - Radius)) return;
#pragma unroll
    for (int r = 0; r < own_rows; ++r)
      add_weighted(sums[r], taps.down[first + i], window[(i + r) % own_rows]);
  };
  // A whole round has no branch, so its loads can all start at once.
  int first = 0;
#pragma unroll(Radius > 0 ? Radius : 1)
  for (; first + own_rows < count; first += own_rows) {
#pragma unroll
    for (int i = 0; i < own_rows; ++i) add_tap(first, i);
  }
#pragma unroll
  for (int i = 0; i < own_rows - 1; ++i) {
    if (i % 2 == 1 && first + i == count) break;  // the count is odd
    add_tap(first, i);
  }
}

// `rounded` of four sums. A product that is subnormal is rounded to a whole number of 2^-149.
template <class T>
__device__ QuadWords<T> rounded_quad(const Quad& sums) {
  u32 bits[quad];
#pragma unroll
  for (int c = 0; c < quad; ++c) {
    const float sum = sums.at[c];
    bits[c] = __float_as_uint(sizeof(T) == 4   ? rounded<float>(sum)
                              : sizeof(T) == 2 ? sum * 0x1p-126F
                                               : sum * 0x1p-142F);
  }
  const auto pair = [&](int c) {
    return __byte_perm(bits[c], bits[c + 1], byte_order(0, 1, 4, 5));
  };
  if constexpr (sizeof(T) == 1) {
    return {__byte_perm(pair(0), pair(2), byte_order(0, 2, 4, 6))};
  } else if constexpr (sizeof(T) == 2) {
    return {pair(0), pair(2)};
  } else {
    return {bits[0], bits[1], bits[2], bits[3]};
  }
}

// In tuned_narrow.cu, for 8-bit samples.
constexpr int narrow_radius = 3;
Launch prepare_narrow(const Job& job, const Gaussian& gaussian);
// In tuned_3x3.cu, for floats.
Launch prepare_3x3(const Job& job, const Gaussian& gaussian);

}  // namespace ks::blur
