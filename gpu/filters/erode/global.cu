#include "gpu/filters/erode/plain.cuh"

namespace ks::erode {
namespace {

// The definition with a thread per pixel: its time grows with the rectangle's area.
template <class T, bool Erodes>
__global__ void erode_global(int first_block_row, const T* in, T* out, int width, int height,
                             int pitch, int radius_x, int radius_y, Wide<T> neutral) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = (first_block_row + blockIdx.y) * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;

  const int left = max(x - radius_x, 0), right = min(x + radius_x, width - 1);
  const int top = max(y - radius_y, 0), bottom = min(y + radius_y, height - 1);
  Wide<T> best = neutral;
  for (int row = top; row <= bottom; ++row) {
    const T* samples = in + row * pitch;
    for (int column = left; column <= right; ++column)
      best = Erodes ? min(best, samples[column]) : max(best, samples[column]);
  }
  out[y * pitch + x] = best;
}

}  // namespace

Launch global_pass(const Pass& pass) {
  const double instructions = 5.0 * (2 * pass.radius_x + 1) * (2 * pass.radius_y + 1);
  return with_arguments(pass, [&]<class T, class Pick>(T, Pick, auto... images) {
    return bind_kernel_in_bands(*pass.device, instructions, erode_global<T, Pick::is_min>,
                                grid_over(pass.in.width, pass.in.height, pass.block), images...,
                                pass.radius_x, pass.radius_y, Pick::template neutral<T>);
  });
}

}  // namespace ks::erode
