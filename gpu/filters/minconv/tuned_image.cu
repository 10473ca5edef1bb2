// Limited by the pipe that does the minima, which takes half as many a cycle as the adder.
//
// A thread keeps 8 neighbouring outputs of a line in registers and works outwards from them, 8
// samples to each side per step. The penalty grows with distance, so a step whose least sample plus
// its least penalty cannot beat the worst of the 8 is dropped, exactly.
#include "gpu/filters/minconv/on_device.cuh"

namespace ks::minconv {
namespace {

constexpr int run = 8;
using Run = Pack<float, run>;

// Samples start … start + 7 of a line; infinity where there is none.
template <bool DownColumns>
__device__ Run load_run(Plane<const float> in, int line, int start) {
  const int length = DownColumns ? in.height : in.width;
  Run samples;
  if (!DownColumns && start >= 0 && start < length) samples = load_pack<run>(&in(start, line));
#pragma unroll
  for (int i = 0; i < run; ++i) {
    if (start < 0 || start + i >= length) {
      samples.at[i] = unbeaten<float>;
    } else if (DownColumns) {
      samples.at[i] = in(line, start + i);
    }
  }
  return samples;
}

template <bool DownColumns>
__global__ void minconv_tuned_image(int first_block_row, Pass<float> pass) {
  const int y = first_block_row + blockIdx.y;
  const int line = DownColumns ? grid_x() : y;
  const int start = run * (DownColumns ? y : grid_x());
  if (start >= pass.n() || line >= (DownColumns ? pass.in.width : pass.in.height)) return;
  const int radius = pass.offset;
  const auto penalty = [&](int distance) {
    return abs(distance) <= radius ? __ldg(pass.b + radius + distance) : unbeaten<float>;
  };

  Run best = load_run<DownColumns>(pass.in, line, start);
  float worst = unbeaten<float>;
  for (int away = 0; away < radius + run; away += run) {
    const Run before = load_run<DownColumns>(pass.in, line, start - away);
    const Run after = load_run<DownColumns>(pass.in, line, start + away);
    float least = unbeaten<float>;
#pragma unroll
    for (int j = 0; j < run; ++j) least = min(least, min(before.at[j], after.at[j]));
    if (least + penalty(max(away - run + 1, 0)) >= worst) continue;

    float penalties[2 * run - 1];
#pragma unroll
    for (int d = 0; d < 2 * run - 1; ++d) penalties[d] = penalty(away + d - (run - 1));
    worst = -unbeaten<float>;
#pragma unroll
    for (int i = 0; i < run; ++i) {
#pragma unroll
      for (int j = 0; j < run; ++j) {
        best.at[i] = min(best.at[i], min(before.at[j] + penalties[run - 1 + i - j],
                                         after.at[j] + penalties[run - 1 + j - i]));
      }
      worst = max(worst, best.at[i]);
    }
  }

  if constexpr (DownColumns) {
#pragma unroll
    for (int i = 0; i < run; ++i) {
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
      const int runs = ceil_div(pass.n(), run);
      const Grid grid = pass.down_columns ? grid_over(pass.in.width, runs, as_line(job.block))
                                          : grid_over(runs, pass.in.height, as_line(job.block));
      return bind_kernel_in_bands(
          *job.device, 3.0 * run * (pass.m + 2 * run),
          pass.down_columns ? minconv_tuned_image<true> : minconv_tuned_image<false>, grid, pass);
    } else {
      throw std::logic_error("an image is convolved as f32");
    }
  });
}

}  // namespace ks::minconv
