#include "gpu/filters/sobel/plain.cuh"

namespace ks::sobel {
namespace {

// The definition with a thread per pixel. The caches absorb the eightfold reads, but a load moves
// one sample per thread, so it is instructions and latency that cost, not bandwidth.
template <class T>
__global__ void sobel_global(const T* in, T* out, int width, int height, int pitch, Options<T> p) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  const int left = max(x - 1, 0), right = min(x + 1, width - 1);
  const T* above = in + max(y - 1, 0) * pitch;
  const T* level = in + y * pitch;
  const T* below = in + min(y + 1, height - 1) * pitch;
  const Wide<T> nw = above[left], n = above[x], ne = above[right];
  const Wide<T> w = level[left], e = level[right];
  const Wide<T> sw = below[left], s = below[x], se = below[right];

  const Wide<T> gx = (ne - nw) + 2 * (e - w) + (se - sw);
  const Wide<T> gy = (sw - nw) + 2 * (s - n) + (se - ne);
  Wide<T> edge = p.l2 ? length_of<T>(gx, gy) : abs(gx) + abs(gy);
  if constexpr (std::is_integral_v<T>) edge = min(edge, full_scale<T>);
  const bool on_border = x == 0 || y == 0 || x == width - 1 || y == height - 1;
  if (edge < p.threshold || (p.zero_border && on_border)) edge = 0;
  out[y * pitch + x] = p.invert ? full_scale<T> - edge : edge;
}

}  // namespace

Launch prepare_global(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    return bind_plain<T>(job, sobel_global<T>,
                         grid_over(job.input.width, job.input.height, job.block));
  });
}

}  // namespace ks::sobel
