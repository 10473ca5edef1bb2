#include "gpu/device/launch.cuh"
#include "gpu/filters/erode/erode.hpp"

namespace ks::erode {
namespace {

// `global` from a shared tile, which also deals with the border once. A thread still reads its
// whole rectangle, and the halo soon outgrows the tile.
template <class T, class Pick>
__global__ void erode_tile(int first_block_row, Plane<const T> in, Plane<T> out, int radius_x,
                           int radius_y) {
  const int left = blockIdx.x * blockDim.x;
  const int top = (first_block_row + blockIdx.y) * blockDim.y;
  const Plane<T> tile = shared_tile<T>(blockDim.x + 2 * radius_x, blockDim.y + 2 * radius_y);
  fill_tile(tile,
            [&](int x, int y) { return in.clamped(left + x - radius_x, top + y - radius_y); });

  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y;
  if (!in.contains(x, y)) return;
  T best = Pick::template neutral<T>;
  for (int dy = 0; dy <= 2 * radius_y; ++dy) {
    const T* row = &tile(threadIdx.x, threadIdx.y + dy);
    for (int dx = 0; dx <= 2 * radius_x; ++dx) best = Pick::of(best, row[dx]);
  }
  out(x, y) = best;
}

}  // namespace

Launch tile_pass(const Pass& pass) {
  const int tile_samples =
      (pass.block.width + 2 * pass.radius_x) * (pass.block.height + 2 * pass.radius_y);
  const double instructions = 4.0 * (2 * pass.radius_x + 1) * (2 * pass.radius_y + 1) +
                              20.0 * tile_samples / (pass.block.width * pass.block.height);
  return with_types(pass, [&]<class T, class Pick>(T, Pick) {
    return bind_kernel_in_bands(
        *pass.device, instructions, erode_tile<T, Pick>,
        grid_over(pass.in.width, pass.in.height, pass.block, tile_samples * sizeof(T)),
        pass.in.as<const T>(), pass.out.as<T>(), pass.radius_x, pass.radius_y);
  });
}

}  // namespace ks::erode
