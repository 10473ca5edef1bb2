#include "gpu/device/launch.cuh"
#include "gpu/filters/sobel/sobel.hpp"

namespace ks::sobel {
namespace {

// The textbook cure for `global`'s eightfold reads. Today's L1 cache is the same memory and had
// already cured them, so the barrier and the halo may well cost more than they save.
template <class T>
__global__ void sobel_tile(Edges<T> edges) {
  const int left = blockIdx.x * blockDim.x - 1;
  const int top = blockIdx.y * blockDim.y - 1;
  const Plane<T> tile = shared_tile<T>(blockDim.x + 2, blockDim.y + 2);
  fill_tile(tile, [&](int x, int y) { return edges.in.clamped(left + x, top + y); });

  const int x = grid_x();
  const int y = grid_y();
  if (!edges.in.contains(x, y)) return;
  edges.out(x, y) =
      edges.pixel(x, y, [&](int dx, int dy) { return tile(x + dx - left, y + dy - top); });
}

}  // namespace

Launch prepare_tile(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    const std::size_t tile_bytes = sizeof(T) * (job.block.width + 2) * (job.block.height + 2);
    return bind_kernel(*job.device, sobel_tile<T>,
                       grid_over(job.input.width, job.input.height, job.block, tile_bytes),
                       Edges<T>(job));
  });
}

}  // namespace ks::sobel
