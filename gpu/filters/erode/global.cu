#include "gpu/device/launch.cuh"
#include "gpu/filters/erode/erode.hpp"

namespace ks::erode {
namespace {

// The definition with a thread per pixel: its time grows with the rectangle's area.
template <class T, class Pick>
__global__ void erode_global(int first_block_row, Plane<const T> in, Plane<T> out, int radius_x,
                             int radius_y) {
  const int x = grid_x();
  const int y = first_block_row * blockDim.y + grid_y();
  if (!in.contains(x, y)) return;
  const int left = max(x - radius_x, 0);
  const int right = min(x + radius_x, in.width - 1);
  T best = Pick::template neutral<T>;
  for (int row = max(y - radius_y, 0); row <= min(y + radius_y, in.height - 1); ++row) {
    for (int column = left; column <= right; ++column) best = Pick::of(best, in(column, row));
  }
  out(x, y) = best;
}

}  // namespace

Launch global_pass(const Pass& pass) {
  const double instructions = 5.0 * (2 * pass.radius_x + 1) * (2 * pass.radius_y + 1);
  return with_types(pass, [&]<class T, class Pick>(T, Pick) {
    return bind_kernel_in_bands(*pass.device, instructions, erode_global<T, Pick>,
                                grid_over(pass.in.width, pass.in.height, pass.block),
                                pass.in.as<const T>(), pass.out.as<T>(), pass.radius_x,
                                pass.radius_y);
  });
}

}  // namespace ks::erode
