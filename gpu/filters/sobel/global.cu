#include "gpu/device/launch.cuh"
#include "gpu/filters/sobel/sobel.hpp"

namespace ks::sobel {
namespace {

// The definition with a thread per pixel. The caches absorb the eightfold reads, but a load moves
// one sample per thread, so it is instructions and latency that cost, not bandwidth.
template <class T>
__global__ void sobel_global(Edges<T> edges) {
  const int x = grid_x();
  const int y = grid_y();
  if (!edges.in.contains(x, y)) return;
  edges.out(x, y) =
      edges.pixel(x, y, [&](int dx, int dy) { return edges.in.clamped(x + dx, y + dy); });
}

}  // namespace

Launch prepare_global(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    return bind_kernel(*job.device, sobel_global<T>,
                       grid_over(job.input.width, job.input.height, job.block), Edges<T>(job));
  });
}

}  // namespace ks::sobel
