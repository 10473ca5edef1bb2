#include "gpu/device/launch.cuh"
#include "gpu/filters/sobel/sobel.hpp"

namespace ks::sobel {
namespace {

// `global` issues 32 loads and 4 stores for four pixels. Here it is 9 and 1: for each row, the four
// pixels as one word and a sample on either side.
template <class T>
__global__ void sobel_four_wide(Edges<T> edges) {
  const int x = 4 * grid_x();
  const int y = grid_y();
  if (!edges.in.contains(x, y)) return;

  T window[3][6];
#pragma unroll
  for (int r = 0; r < 3; ++r) {
    const T* row = edges.in.row(edges.in.clamp_y(y + r - 1));
    const Pack<T, 4> four = load_pack<4>(row + x);
    window[r][0] = row[max(x - 1, 0)];
    window[r][5] = row[min(x + 4, edges.in.width - 1)];
#pragma unroll
    for (int i = 0; i < 4; ++i)
      window[r][i + 1] = x + i < edges.in.width ? four.at[i] : window[r][5];
  }
  Pack<T, 4> results;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    results.at[i] =
        edges.pixel(x + i, y, [&](int dx, int dy) { return window[1 + dy][i + 1 + dx]; });
  }
  store_pack(&edges.out(x, y), results);
}

}  // namespace

Launch prepare_four_wide(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    return bind_kernel(*job.device, sobel_four_wide<T>,
                       grid_over(ceil_div(job.input.width, 4), job.input.height, job.block),
                       Edges<T>(job));
  });
}

}  // namespace ks::sobel
