#pragma once

// The first two kernels of tuned_long.cu, which give each output a value to beat. A seed is the
// least value of a tile. Small sums tend to use small values, so an output's best sum with a seed,
// of about one for each tile, is usually close to its best sum of all.
#include "gpu/filters/minconv/register_tile.cuh"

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

// Finds the seeds. A block of one warp takes a tile: first come those of a, then those of b.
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
  const bool has_least = own.value == warp_reduce<Minimum>(own.value);
  const int first_lane = __ffs(__ballot_sync(all_lanes, has_least)) - 1;
  if (threadIdx.x == first_lane) (in_a ? tiles.of_a : tiles.of_b)[tile] = own;
}

// Trying the seeds is limited by the latency of its loads, so many are kept in flight. A block
// takes 128 outputs, four to a lane, and each of its warps tries every eighth seed on all of them.
constexpr int seeded_per_thread = 4;
constexpr int seeded_per_block = seeded_per_thread * warp_size;
constexpr int seeding_warps = 8;

// Lowers `best` by the sums of one series' seeds with the `other` series. `first` is the block's
// first output.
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
      // The index is clamped (__vimin_s32_relu) rather than tested: behind a branch, each load
      // would wait for the one before it.
      const int i = k + r * warp_size;
      const T sum = seed.value + __ldg(other + __vimin_s32_relu(i, other_length - 1));
      best[r] = lesser(best[r], is_index(i, other_length) ? sum : unbeaten<T>);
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
  __syncthreads();  // every warp's results are written before other warps combine them
  for (int i = thread_in_block(); i < seeded_per_block && first + i < end_output;
       i += threads_in_block()) {
    T least = of_warps[0][i];
#pragma unroll
    for (int warp = 1; warp < seeding_warps; ++warp) least = min(least, of_warps[warp][i]);
    series.c[first + i] = least;
  }
}

}  // namespace ks::minconv
