#pragma once

// All the sums of one tile of a with one tile of outputs, by register tiling as in a matrix product
// (SGEMM). A lane keeps a run of 20 neighbouring outputs in registers. In each step it loads 20
// values of a and 40 of b from shared memory, and those 60 values give it 400 sums. (For f64 the
// runs are half as long.)
//
//               a[0]    a[1]   …  a[19]
//   output 0    b[20]   b[19]     b[1]       Each cell is its column's a plus this b,
//   output 1    b[21]   b[20]     b[2]       and an output is the minimum of its row.
//    …
//   output 19   b[39]   b[38]     b[20]
#include "gpu/filters/minconv/series.cuh"

namespace ks::minconv {

// A run is five 16-byte loads long. Five is odd, so the loads of neighbouring lanes fall in
// different banks of shared memory, and there are no bank conflicts.
template <class T>
constexpr int run_length = 5 * 16 / sizeof(T);

template <class T>
constexpr int tile_length = warp_size * run_length<T>;

// A warp's share of shared memory. Output i of the tile adds a[j] to b[tile_length + i - j].
template <class T>
struct alignas(16) TileOperands {
  T a[tile_length<T>];
  T b[2 * tile_length<T>];
};

// Three ways to take the least of an output's best and two new sums. The GPU does half as many
// minima as additions in a cycle, so the minima are the limit. Hopper has a minimum of three (DPX)
// that halves their number, but only for integers. The first way does without it.
struct LeastOfAny {
  template <class T>
  static constexpr T start = unbeaten<T>;

  template <class T>
  __device__ static T of(T best, T x, T y) {
    return lesser(best, lesser(x, y));
  }
};

// The bits of floats that are not negative sort as signed integers do.
struct LeastIfNoneNegative {
  template <class T>
  static constexpr T start = unbeaten<T>;

  __device__ static float of(float best, float x, float y) {
    return __int_as_float(__vimin3_s32(__float_as_int(best), __float_as_int(x), __float_as_int(y)));
  }
};

// For when only a negative sum can win. As unsigned integers, the bits of negative floats lie above
// all others and grow with the magnitude, so the greatest is the least float. Where no sum is
// negative the result is not the least, but it is not negative either, and the caller drops it.
struct LeastIfNegative {
  template <class T>
  static constexpr T start = 0;

  __device__ static float of(float best, float x, float y) {
    return __uint_as_float(
        __vimax3_u32(__float_as_uint(best), __float_as_uint(x), __float_as_uint(y)));
  }
};

template <int N, class T>
__device__ void load_by_16_bytes(const T* from, T (&run)[N]) {
  constexpr int per_load = 16 / sizeof(T);
#pragma unroll
  for (int i = 0; i < N; i += per_load) {
    const auto values = load_pack<per_load>(from + i);
#pragma unroll
    for (int v = 0; v < per_load; ++v) run[i + v] = values.at[v];
  }
}

template <class Least, class T, int Run>
__device__ void add_float_sums(const T (&a)[Run], const T (&b)[2 * Run], T (&best)[Run]) {
#pragma unroll
  for (int j = 0; j < Run; j += 2) {
    // Sums that share a value of a stand together, so that it is read from its register once.
    T sums[2][Run];
#pragma unroll
    for (int next = 0; next < 2; ++next) {
#pragma unroll
      for (int i = 0; i < Run; ++i) sums[next][i] = a[j + next] + b[Run + i - j - next];
    }
#pragma unroll
    for (int i = 0; i < Run; ++i) best[i] = Least::of(best[i], sums[0][i], sums[1][i]);
  }
}

// Integer additions and minima share one pipe of the SM, and multiplications have another. To keep
// both busy, two of every four sums are multiply-adds, b × 1 + a. The other two are added by the
// DPX instruction that also compares them.
template <int Run>
__device__ void add_integer_sums(const i32 (&a)[Run], const i32 (&b)[2 * Run], i32 (&best)[Run]) {
  const int one = blockDim.y;  // with a literal 1, the compiler would drop the multiplication
#pragma unroll
  for (int j = 0; j < Run; j += 4) {
    i32 sums[2][Run];
#pragma unroll
    for (int next = 0; next < 2; ++next) {
#pragma unroll
      for (int i = 0; i < Run; ++i) sums[next][i] = b[Run + i - j - next] * one + a[j + next];
    }
#pragma unroll
    for (int i = 0; i < Run; ++i) best[i] = __vimin3_s32(best[i], sums[0][i], sums[1][i]);
#pragma unroll
    for (int k = j + 2; k < j + 4; ++k) {
#pragma unroll
      for (int i = 0; i < Run; ++i) best[i] = __viaddmin_s32(a[k], b[Run + i - k], best[i]);
    }
  }
}

// best[i] = the least sum of the tile's output lane * run_length + i.
template <class Least, class T>
__device__ void least_of_tile(const TileOperands<T>& operands, int lane, T (&best)[run_length<T>]) {
  constexpr int run = run_length<T>;
#pragma unroll
  for (T& value : best) value = Least::template start<T>;
#pragma unroll 1
  for (int step = 0; step < warp_size; ++step) {
    T a[run];
    T b[2 * run];
    load_by_16_bytes(operands.a + step * run, a);
    load_by_16_bytes(operands.b + (warp_size - 1 + lane - step) * run, b);
    if constexpr (std::is_integral_v<T>) {
      add_integer_sums(a, b, best);
    } else {
      add_float_sums<Least>(a, b, best);
    }
  }
}

}  // namespace ks::minconv
