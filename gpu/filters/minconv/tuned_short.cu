// minconv, tuned for short series: all the sums, from registers, in one launch.
//
// Problem: `block` and `warp` load two values for each sum, and wait for them in a loop. The three
// launches of tuned_long.cu would cost more than its pruning saves.
//
// Idea: a block takes 8 or 16 neighbouring outputs, and its threads share out a, a few values at a
// time. Those outputs use nearly the same values of b, so four vector loads give a thread 32 sums.
//
//              a[j]      a[j + 1]   …   a[j + 3]      j = 0 for thread 0, 4 for thread 1, …
//   output 0   b[k + 4]  b[k + 3]       b[k + 1]
//    …                                                Each cell is its column's a plus this b.
//   output 7   b[k + 11] b[k + 10]      b[k + 8]
//
// The threads' minima then meet in shared memory, where a warp reduces each output.
//
// Limit: up to a few thousand values, latency: the launch and a trip to the L2 cache. Beyond, the
// pipe that does the minima, which takes half as many in a cycle as the adder.
#include "gpu/filters/minconv/series.cuh"

namespace ks::minconv {
namespace {

constexpr int most_warps = 4;

// Values first … first + N - 1 of a series, where `first` is a multiple of 4. Those outside the
// series are `unbeaten`. Four that are all outside load the first four instead, to avoid a branch.
template <bool IsInside, int N, class T>
__device__ void load_values(const T* series, int length, int first, T (&values)[N]) {
#pragma unroll
  for (int i = 0; i < N; i += 4) {
    const int present = IsInside ? 4 : first + i < 0 ? 0 : length - first - i;
    const Pack<T, 4> four = load_pack<4>(series + (present > 0 ? first + i : 0));
#pragma unroll
    for (int v = 0; v < 4; ++v) values[i + v] = v < present ? four.at[v] : unbeaten<T>;
  }
}

// Lowers the outputs from `first_output` on by their sums with the values from a[j] on.
template <int Values, bool IsInside, class T, int Outputs>
__device__ void try_values(const Series<T>& series, int first_output, int j, T (&best)[Outputs]) {
  const int k = first_output - j - Values;
  T a[Values];
  T b[Values + Outputs];
  load_values<IsInside>(series.a, series.n, j, a);
  load_values<IsInside>(series.b, series.m, k, b);
#pragma unroll
  for (int v = 0; v < Values; ++v) {
#pragma unroll
    for (int i = 0; i < Outputs; ++i) {
      const int w = Values + i - v;
      // A missing float is infinity, whose sums lose. A missing integer's sums would overflow.
      if (IsInside || std::is_floating_point_v<T> ||
          (j + v < series.n && is_index(k + w, series.m))) {
        best[i] = lesser(best[i], a[v] + b[w]);
      }
    }
  }
}

// The least sums of the outputs from `first_output` on, over the share of a that falls to thread
// `sharer` of `sharers`.
template <int Values, class T, int Outputs>
__device__ void least_of_share(const Series<T>& series, int first_output, int sharer, int sharers,
                               T (&best)[Outputs]) {
#pragma unroll
  for (T& value : best) value = unbeaten<T>;
  // The first value of a that these outputs use, rounded down so that the loads are aligned.
  const int start = max(first_output - series.m + 1, 0) / 4 * 4;
  const int end = min(first_output + Outputs, series.n);
  // Between these, every value that a step loads lies in its series.
  const int first_inside = first_output + Outputs - series.m;
  const int last_inside = min(first_output, series.n) - Values;
  const int stride = sharers * Values;
  const int lane = sharer % warp_size;
  const int last_lane = min(sharers, warp_size) - 1;
#pragma unroll 1
  for (int round = start + (sharer - lane) * Values; round < end; round += stride) {
    const int j = round + lane * Values;
    // The whole warp takes one branch.
    if (round >= first_inside && round + last_lane * Values <= last_inside) {
      try_values<Values, true>(series, first_output, j, best);
    } else if (j < end) {
      try_values<Values, false>(series, first_output, j, best);
    }
  }
}

template <class T, int Outputs, int Values>
__global__ void __launch_bounds__(most_warps* warp_size) minconv_tuned_short(Series<T> series) {
  const int first_output = blockIdx.x * Outputs;
  T best[Outputs];
  least_of_share<Values>(series, first_output, threadIdx.x, blockDim.x, best);

  __shared__ T of_threads[Outputs][most_warps * warp_size];
#pragma unroll
  for (int i = 0; i < Outputs; ++i) of_threads[i][threadIdx.x] = best[i];
  __syncthreads();  // every thread's results are written before other warps combine them
  const int warps = blockDim.x / warp_size;
  const int lane = threadIdx.x % warp_size;
#pragma unroll 1
  for (int i = threadIdx.x / warp_size; i < Outputs; i += warps) {
    T least = of_threads[i][lane];
#pragma unroll
    for (int warp = 1; warp < most_warps; ++warp) {
      if (warp < warps) least = lesser(least, of_threads[i][warp * warp_size + lane]);
    }
    least = warp_reduce<Minimum>(least);
    if (lane == 0 && first_output + i < series.outputs()) series.c[first_output + i] = least;
  }
}

// Where a is too short to share out, each thread has outputs of its own and nothing is reduced.
constexpr int own_outputs = 4;

template <class T>
__global__ void minconv_tuned_narrow(Series<T> series, int first_thread, int end_thread) {
  const int thread = first_thread + grid_x();
  if (thread >= end_thread) return;
  Pack<T, own_outputs> best;
  least_of_share<8>(series, thread * own_outputs, 0, 1, best.at);
  store_pack(series.c + thread * own_outputs, best);
}

}  // namespace

Launch prepare_tuned_short(const Job& job) {
  return with_series_type(job.output.type, [&]<class T>(T) {
    const Series<T> series(job);
    const int threads = as_line(job.block).width;
    const auto bind = [&](auto kernel, int block_outputs) {
      const Grid grid{dim3(ceil_div(series.outputs(), block_outputs)), dim3(threads)};
      return bind_kernel(*job.device, kernel, grid, series);
    };
    // More outputs to a block save loads, and pay once they leave enough blocks.
    if (series.outputs() >= 16 * 4 * job.device->properties().multiProcessorCount)
      return bind(minconv_tuned_short<T, 16, 4>, 16);
    return bind(minconv_tuned_short<T, 8, 4>, 8);
  });
}

Launch prepare_tuned_narrow(const Job& job) {
  return with_series_type(job.output.type, [&]<class T>(T) {
    const Device& device = *job.device;
    const Series<T> series(job);
    const int threads = as_line(job.block).width;
    const double instructions = own_outputs * (3 + 2 * arithmetic_cost<T>(device)) * series.n;
    return device.in_bands({ceil_div(series.outputs(), own_outputs), instructions},
                           [=, &device](int first, int count) {
                             launch(device, minconv_tuned_narrow<T>,
                                    {dim3(ceil_div(count, threads)), dim3(threads)}, series, first,
                                    first + count);
                           });
  });
}

}  // namespace ks::minconv
