#pragma once

#include "gpu/filters/minconv/register_tile.cuh"

// The first two kernels of tuned_long.cu, which give each output a value to beat.
namespace ks::minconv {

template <class T>
struct alignas(2 * sizeof(T)) TileLeast {
  T value;
  int index;
};

template <class T>
struct Tiles {
  Series<T> series;
  TileLeast<T>* of_a;
  TileLeast<T>* of_b;
  int a_count;
  int b_count;
};

// A block of one warp per tile, first those of a and then those of b.
template <class T>
__global__ void minconv_find_least(Tiles<T> tiles) {
  const bool in_a = blockIdx.x < tiles.a_count;
  const int tile = in_a ? blockIdx.x : blockIdx.x - tiles.a_count;
  const T* values = in_a ? tiles.series.a : tiles.series.b;
  const int last = (in_a ? tiles.series.n : tiles.series.m) - 1;
  TileLeast<T> own{};
#pragma unroll
  for (int r = 0; r < run_length<T>; ++r) {
    const int index =
        min(tile * tile_length<T> + r * warp_size + static_cast<int>(threadIdx.x), last);
    const T value = values[index];
    if (r == 0 || value < own.value) own = {value, index};
  }
  const int first_lane = __ffs(__ballot_sync(all_lanes, own.value == warp_min(own.value))) - 1;
  if (threadIdx.x == first_lane) (in_a ? tiles.of_a : tiles.of_b)[tile] = own;
}

// Seeding waits for its loads, so each thread has several outputs, and the warps of a block share
// the same outputs' seeds.
constexpr int seeded_per_thread = 4;
constexpr int seeded_per_block = seeded_per_thread * warp_size;
constexpr int seeding_warps = 8;

// Lowers `best` by the sums of the block's outputs that use the least value of a tile of one
// series.
template <class T>
__device__ void try_seeds(T (&best)[seeded_per_thread], int first, const TileLeast<T>* seeds,
                          int seed_count, const T* other, int other_length) {
  const int end = min((first + seeded_per_block - 1) / tile_length<T> + 1, seed_count);
#pragma unroll 4
  for (int tile = max(first - other_length + 1, 0) / tile_length<T> + threadIdx.y; tile < end;
       tile += seeding_warps) {
    const TileLeast<T> seed = seeds[tile];
    const int k = first + threadIdx.x - seed.index;
#pragma unroll
    for (int r = 0; r < seeded_per_thread; ++r) {
      // Loaded even where it is not used: behind a branch, each load would wait for the last.
      const int i = k + r * warp_size;
      const T sum = seed.value + __ldg(other + __vimin_s32_relu(i, other_length - 1));
      best[r] = min(best[r], is_index(i, other_length) ? sum : unbeaten<T>);
    }
  }
}

template <class T>
__global__ void minconv_seed(int first_output, int end_output, Tiles<T> tiles) {
  __shared__ T of_warps[seeding_warps][seeded_per_block];
  const Series<T>& series = tiles.series;
  const int first = first_output + blockIdx.x * seeded_per_block;
  T best[seeded_per_thread];
#pragma unroll
  for (T& value : best) value = unbeaten<T>;
  try_seeds(best, first, tiles.of_a, tiles.a_count, series.b, series.m);
  try_seeds(best, first, tiles.of_b, tiles.b_count, series.a, series.n);
#pragma unroll
  for (int r = 0; r < seeded_per_thread; ++r)
    of_warps[threadIdx.y][r * warp_size + threadIdx.x] = best[r];
  __syncthreads();  // every warp's share is written
  for (int i = thread_in_block(); i < seeded_per_block && first + i < end_output;
       i += threads_in_block()) {
    T least = of_warps[0][i];
#pragma unroll
    for (int warp = 1; warp < seeding_warps; ++warp) least = min(least, of_warps[warp][i]);
    series.c[first + i] = least;
  }
}

}  // namespace ks::minconv
