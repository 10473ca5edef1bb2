#pragma once

// The sums across of 8-bit samples, on the tensor cores.
//
// Eight neighbouring sums of a row are its samples times a matrix, whose column n holds the weights
// moved down by n (a Toeplitz matrix). A warp multiplies 16 samples of each of 8 rows in one step:
//
//   samples               weights          sums
//   [ row 0, 16 wide ]    [ a 0 0 … ]      [ row 0, 8 wide ]
//   [ …              ]  × [ b a 0 … ]   =  [ …             ]
//   [ row 7          ]    [ c b a … ]      [ row 7         ]
//
// Tensor cores multiply bytes, so the low and the high bytes of the weights take a product each.
// All of it is whole numbers, and exact.
#include "gpu/device/device_image.hpp"
#include "gpu/device/staged_tile.cuh"
#include "gpu/device/warp.cuh"
#include "gpu/filters/blur/taps.cuh"

namespace ks::blur {

constexpr int matrix_side = 8;  // of the sums
constexpr int step_samples = 16;

KS_HOST_DEVICE constexpr int matrix_steps(int radius) {
  return ceil_div(2 * radius + matrix_side, step_samples);
}

// How far whole steps read to each side of their sums.
KS_HOST_DEVICE constexpr int matrix_reach(int radius) {
  return (matrix_steps(radius) * step_samples - matrix_side) / 2;
}

// Lane 4 g + t gives word t of the samples' row g and of the weights' column g. It gets the sums
// 2 t and 2 t + 1 of row g.
__device__ inline void add_product(u32 (&sums)[2], u32 samples, u32 weights) {
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.u8.u8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+r"(sums[0]), "+r"(sums[1])
               : "r"(samples), "r"(weights));
}

// For each step and lane, its word of the weights' low bytes and of their high bytes.
inline SharedDeviceImage weight_matrices(const Device& device, const Gaussian& gaussian,
                                         int radius) {
  std::vector<uint2> words(matrix_steps(radius) * warp_size);
  for (int i = 0; i < std::ssize(words); ++i) {
    const int first = i / warp_size * step_samples + i % 4 * quad - matrix_reach(radius);
    for (int byte = 0; byte < quad; ++byte) {
      const u32 weight = whole_weight(gaussian, first + byte - i % warp_size / 4);
      words[i].x |= (weight & 0xff) << 8 * byte;
      words[i].y |= weight >> 8 << 8 * byte;
    }
  }
  return table_on_device(device, words);
}

// The block's warps share out the tile, in pieces of 32 columns from each of `bands` of 8 rows.
template <int Radius>
__device__ void sum_tile_across(const Taps& taps, Plane<const u8> tile, SmallDivisor bands,
                                SharedSums to) {
  constexpr int columns = SharedSums::columns;
  constexpr int matrices = columns / matrix_side;
  constexpr int most_steps = matrix_steps(Radius > 0 ? Radius : largest_radius);
  const int radius = taps.radius_for<Radius>();
  const u32 thread = thread_in_block();
  const u32 g = thread % warp_size / 4, t = thread % 4;
  const int first_sample = quad * static_cast<int>(t) - matrix_reach(radius);

  uint2 weights[most_steps];
#pragma unroll
  for (int step = 0; step < most_steps; ++step) {
    if (step == matrix_steps(radius)) break;
    weights[step] = __ldg(taps.matrices + step * warp_size + thread % warp_size);
  }

  const int pieces = bands.value * (blockDim.x * quad / columns);
#pragma unroll 1
  for (int piece = thread / warp_size; piece < pieces;
       piece += blockDim.x * blockDim.y / warp_size) {
    const int column = bands.into(piece);
    const int x = column * columns;
    // Half a warp takes every other row, and so stores without bank conflicts.
    const int row = (piece - column * bands.value) * matrix_side + g % 4 * 2 + g / 4;
    const auto* words = reinterpret_cast<const u32*>(
        tile.data + min(row, tile.height - 1) * tile.stride + x + first_sample);
    u32 lows[matrices][2]{}, highs[matrices][2]{};
#pragma unroll
    for (int step = 0; step < most_steps; ++step) {
      if (step == matrix_steps(radius)) break;
#pragma unroll
      for (int m = 0; m < matrices; ++m) {
        const u32 samples = words[(m * matrix_side + step * step_samples) / quad];
        add_product(lows[m], samples, weights[step].x);
        add_product(highs[m], samples, weights[step].y);
      }
    }
    if (row < tile.height) {
#pragma unroll
      for (int m = 0; m < matrices; ++m) {
        store_pack<2>(reinterpret_cast<u32*>(to.at(x, row)) + m * matrix_side + 2 * t,
                      {lows[m][0] + (highs[m][0] << 8), lows[m][1] + (highs[m][1] << 8)});
      }
    }
  }
}

}  // namespace ks::blur
