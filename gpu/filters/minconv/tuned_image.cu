// minconv, tuned for the lines of an image: 8 outputs to a thread, and no sums that cannot win.
//
// Problem: `thread` computes all 2 × radius + 1 sums of each output, and loads two values for each.
//
// Idea: a thread keeps a run of 8 neighbouring outputs in registers (register tiling) and works
// outwards from them. A step loads a run of samples on each side, and those 16 give 128 sums.
//
//   step        2        1        0        1        2
//   a line  [ before ][ before ][outputs][ after  ][ after  ]
//
// The penalty grows with distance. So if a step's least sample plus its least penalty cannot beat
// the worst of the 8 outputs, the step is skipped. That is exact: rounding never reverses an order.
//
// Along rows, neighbouring threads take neighbouring runs. Down columns they take neighbouring
// columns. Either way their loads are coalesced.
//
// Limit: the pipe that does the minima, which takes half as many in a cycle as the adder.
#include "gpu/filters/minconv/on_device.cuh"

namespace ks::minconv {
namespace {

constexpr int line_run = 8;
using LineRun = Pack<float, line_run>;

// Samples start … start + 7 of a line, and infinity where the line has none.
template <bool DownColumns>
__device__ LineRun load_line_run(Plane<const float> in, int line, int start) {
  const int length = DownColumns ? in.height : in.width;
  LineRun samples;
  if (!DownColumns && start >= 0 && start < length) samples = load_pack<line_run>(&in(start, line));
#pragma unroll
  for (int i = 0; i < line_run; ++i) {
    if (start < 0 || start + i >= length) {
      samples.at[i] = unbeaten<float>;
    } else if (DownColumns) {
      samples.at[i] = in(line, start + i);
    }
  }
  return samples;
}

// b by distance, and infinity beyond the radius.
__device__ float penalty_at(const Pass<float>& pass, int distance) {
  const int radius = pass.offset;
  return abs(distance) <= radius ? __ldg(pass.b + radius + distance) : unbeaten<float>;
}

__device__ float least_sample(const LineRun& before, const LineRun& after) {
  float least = unbeaten<float>;
#pragma unroll
  for (int j = 0; j < line_run; ++j) least = min(least, min(before.at[j], after.at[j]));
  return least;
}

// Lowers `best` by its sums with the runs that start `away` samples before and after it, and
// returns its worst output. The penalty is symmetric, so 15 values of it serve all 128 sums.
__device__ float try_runs(const Pass<float>& pass, const LineRun& before, const LineRun& after,
                          int away, LineRun& best) {
  constexpr int last = line_run - 1;
  float penalties[2 * last + 1];
#pragma unroll
  for (int d = -last; d <= last; ++d) penalties[last + d] = penalty_at(pass, away + d);
  float worst = -unbeaten<float>;
#pragma unroll
  for (int i = 0; i < line_run; ++i) {
#pragma unroll
    for (int j = 0; j < line_run; ++j) {
      best.at[i] = min(best.at[i], min(before.at[j] + penalties[last + i - j],
                                       after.at[j] + penalties[last + j - i]));
    }
    worst = max(worst, best.at[i]);
  }
  return worst;
}

template <bool DownColumns>
__global__ void minconv_tuned_image(int first_block_row, Pass<float> pass) {
  const int y = first_block_row + blockIdx.y;
  const int line = DownColumns ? grid_x() : y;
  const int start = line_run * (DownColumns ? y : grid_x());
  if (start >= pass.n() || line >= (DownColumns ? pass.in.width : pass.in.height)) return;
  const int radius = pass.offset;

  LineRun best = load_line_run<DownColumns>(pass.in, line, start);
  float worst = unbeaten<float>;
  for (int away = 0; away < radius + line_run; away += line_run) {
    const LineRun before = load_line_run<DownColumns>(pass.in, line, start - away);
    const LineRun after = load_line_run<DownColumns>(pass.in, line, start + away);
    const int nearest = max(away - line_run + 1, 0);
    if (least_sample(before, after) + penalty_at(pass, nearest) >= worst) continue;
    worst = try_runs(pass, before, after, away, best);
  }

  if constexpr (DownColumns) {
#pragma unroll
    for (int i = 0; i < line_run; ++i) {
      if (start + i < pass.out.height) pass.out(line, start + i) = best.at[i];
    }
  } else {
    store_pack(&pass.out(start, line), best);
  }
}

}  // namespace

Launch prepare_tuned_image(const Job& job) {
  return compose_on_device(job, [&]<class T>(const Pass<T>& pass) -> Launch {
    if constexpr (std::is_same_v<T, float>) {
      const int runs = ceil_div(pass.n(), line_run);
      const Grid grid = pass.down_columns ? grid_over(pass.in.width, runs, as_line(job.block))
                                          : grid_over(runs, pass.in.height, as_line(job.block));
      return bind_kernel_in_bands(
          *job.device, 3.0 * line_run * (pass.m + 2 * line_run),
          pass.down_columns ? minconv_tuned_image<true> : minconv_tuned_image<false>, grid, pass);
    } else {
      throw std::logic_error("an image is convolved as f32");
    }
  });
}

}  // namespace ks::minconv
