// minconv, tuned for short series: one launch, and one wait for memory.
//
// Problem: `block` and `warp` load two values for each sum, and wait for them in a loop. The three
// launches of tuned_long.cu would cost more than all the sums.
//
// Idea: a block takes four neighbouring outputs, and its threads share out a, eight values each.
// Those outputs use nearly the same values of b, so five vector loads give a thread 32 sums.
//
//              a[j]      a[j + 1]   …   a[j + 7]      j = 0 for thread 0, 8 for thread 1, …
//   output 0   b[k + 8]  b[k + 7]       b[k + 1]
//    …                                                Each cell is its column's a plus this b.
//   output 3   b[k + 11] b[k + 10]      b[k + 4]
//
// The threads' minima are then reduced: within each warp, and across warps through shared memory.
//
// Limit: latency, of the launch, one trip to the L2 cache and the instructions around it.
#include "gpu/filters/minconv/series.cuh"

namespace ks::minconv {
namespace {

constexpr int block_outputs = 4;
constexpr int thread_values = 8;
constexpr int most_warps = 4;

// Values first … first + N - 1 of a series, where `first` is a multiple of 4. Those outside the
// series are `unbeaten`. Four that are all outside load the first four instead, to avoid a branch.
template <int N, class T>
__device__ void load_values(const T* series, int length, int first, T (&values)[N]) {
#pragma unroll
  for (int i = 0; i < N; i += 4) {
    const int present = first + i < 0 ? 0 : length - first - i;
    const Pack<T, 4> four = load_pack<4>(series + (present > 0 ? first + i : 0));
#pragma unroll
    for (int v = 0; v < 4; ++v) values[i + v] = v < present ? four.at[v] : unbeaten<T>;
  }
}

// Lowers the four outputs from `first_output` on by their sums with a[j] … a[j + 7].
template <class T>
__device__ void try_values(const Series<T>& series, int first_output, int j,
                           T (&best)[block_outputs]) {
  const int k = first_output - j - thread_values;
  T a[thread_values];
  T b[thread_values + block_outputs];
  load_values(series.a, series.n, j, a);
  load_values(series.b, series.m, k, b);
#pragma unroll
  for (int v = 0; v < thread_values; ++v) {
#pragma unroll
    for (int i = 0; i < block_outputs; ++i) {
      const int w = thread_values + i - v;
      // A missing float is infinity, whose sums lose. A missing integer's sums would overflow.
      if (std::is_floating_point_v<T> || (j + v < series.n && is_index(k + w, series.m))) {
        best[i] = min(best[i], a[v] + b[w]);
      }
    }
  }
}

template <class T>
__global__ void minconv_tuned_short(Series<T> series) {
  const int first_output = blockIdx.x * block_outputs;
  const int end = min(first_output + block_outputs, series.n);
  T best[block_outputs];
#pragma unroll
  for (T& value : best) value = unbeaten<T>;

  // The first value of a that these outputs use, rounded down so that the loads are aligned.
  const int start = max(first_output - series.m + 1, 0) / 4 * 4;
#pragma unroll 1
  for (int j = start + threadIdx.x * thread_values; j < end; j += blockDim.x * thread_values)
    try_values(series, first_output, j, best);

  __shared__ T of_warps[most_warps][block_outputs];
#pragma unroll
  for (int i = 0; i < block_outputs; ++i) {
    const T least = warp_reduce<Minimum>(best[i]);
    if (threadIdx.x % warp_size == 0) of_warps[threadIdx.x / warp_size][i] = least;
  }
  __syncthreads();  // every warp's results are written before the first four threads combine them
  if (threadIdx.x >= block_outputs || first_output + threadIdx.x >= series.outputs()) return;
  T least = of_warps[0][threadIdx.x];
#pragma unroll
  for (int warp = 1; warp < most_warps; ++warp) {
    if (warp < blockDim.x / warp_size) least = min(least, of_warps[warp][threadIdx.x]);
  }
  series.c[first_output + threadIdx.x] = least;
}

}  // namespace

Launch prepare_tuned_short(const Job& job) {
  return with_series_type(job.output.type, [&]<class T>(T) {
    const Grid grid{dim3(ceil_div(job.output.width, block_outputs)),
                    dim3(as_line(job.block).width)};
    return bind_kernel(*job.device, minconv_tuned_short<T>, grid, Series<T>(job));
  });
}

}  // namespace ks::minconv
