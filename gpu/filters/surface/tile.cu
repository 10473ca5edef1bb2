#include "gpu/filters/surface/per_pixel.cuh"

namespace ks::surface {
namespace {

// `pixel-atomic` reads a bright pixel up to 3 × depth times. Here a block reads each once, into a
// tile with a halo of a column on each side and depth - 1 rows below.
template <class T>
__global__ void surface_tile(Search<T> search) {
  const int left = blockIdx.x * blockDim.x - 1;
  const int top = search.first_row + blockIdx.y * blockDim.y;
  const Plane<bool> bright = shared_tile<bool>(blockDim.x + 2, blockDim.y + search.depth - 1);
  fill_tile(bright, [&](int x, int y) {
    return top + y < search.image.height && search.is_bright(left + x, top + y);
  });

  if (grid_x() >= search.image.width) return;
  for (int below = 0; below < search.depth; ++below) {
    const bool* three = &bright(threadIdx.x, threadIdx.y + below);
    if (!(three[0] && three[1] && three[2])) return;
  }
  report_hit(search.rows, grid_x(), top + threadIdx.y);
}

}  // namespace

Launch prepare_tile(const Job& job) {
  const int tile_bytes =
      (job.block.width + 2) * (job.block.height + Params(job.settings).depth - 1);
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    return reset_then_search(job, surface_tile<T>, tile_bytes);
  });
}

}  // namespace ks::surface
