#include "gpu/filters/sobel/plain.cuh"

namespace ks::sobel {
namespace {

// `global` issues 32 loads and 4 stores for four pixels. Here it is 9 and 1: for each row, the four
// pixels as one word and a sample on either side.
template <class T>
__global__ void sobel_four_wide(const T* in, T* out, int width, int height, int pitch,
                                Options<T> p) {
  struct alignas(4 * sizeof(T)) Four {
    T at[4];
  };
  const int first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (first >= width || y >= height) return;

  Wide<T> near[3][6];
#pragma unroll
  for (int r = 0; r < 3; ++r) {
    const T* row = in + min(max(y + r - 1, 0), height - 1) * pitch;
    const Four four = *reinterpret_cast<const Four*>(row + first);
    near[r][0] = row[max(first - 1, 0)];
    near[r][5] = row[min(first + 4, width - 1)];
#pragma unroll
    for (int i = 0; i < 4; ++i) near[r][i + 1] = first + i < width ? four.at[i] : near[r][5];
  }

  Four results;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    const int x = first + i;
    const Wide<T> nw = near[0][i], n = near[0][i + 1], ne = near[0][i + 2];
    const Wide<T> w = near[1][i], e = near[1][i + 2];
    const Wide<T> sw = near[2][i], s = near[2][i + 1], se = near[2][i + 2];
    const Wide<T> gx = (ne - nw) + 2 * (e - w) + (se - sw);
    const Wide<T> gy = (sw - nw) + 2 * (s - n) + (se - ne);
    Wide<T> edge = p.l2 ? length_of<T>(gx, gy) : abs(gx) + abs(gy);
    if constexpr (std::is_integral_v<T>) edge = min(edge, full_scale<T>);
    const bool on_border = x == 0 || y == 0 || x == width - 1 || y == height - 1;
    if (edge < p.threshold || (p.zero_border && on_border)) edge = 0;
    results.at[i] = p.invert ? full_scale<T> - edge : edge;
  }
  *reinterpret_cast<Four*>(out + y * pitch + first) = results;  // rows are padded, so all four fit
}

}  // namespace

Launch prepare_four_wide(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    return bind_plain<T>(job, sobel_four_wide<T>,
                         grid_over(ceil_div(job.input.width, 4), job.input.height, job.block));
  });
}

}  // namespace ks::sobel
