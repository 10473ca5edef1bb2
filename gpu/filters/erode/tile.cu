#include "gpu/filters/erode/plain.cuh"

namespace ks::erode {
namespace {

// `global` from a shared tile, which also deals with the border once. A thread still reads its
// whole rectangle, and the halo soon outgrows the tile.
template <class T, bool Erodes>
__global__ void erode_tile(int first_block_row, const T* in, T* out, int width, int height,
                           int pitch, int radius_x, int radius_y, Wide<T> neutral) {
  extern __shared__ uint4 shared_memory[];
  T* tile = reinterpret_cast<T*>(shared_memory);
  const int tile_width = blockDim.x + 2 * radius_x, tile_height = blockDim.y + 2 * radius_y;
  const int left = blockIdx.x * blockDim.x, top = (first_block_row + blockIdx.y) * blockDim.y;
  for (int row = threadIdx.y; row < tile_height; row += blockDim.y) {
    const T* source = in + min(max(top - radius_y + row, 0), height - 1) * pitch;
    for (int column = threadIdx.x; column < tile_width; column += blockDim.x)
      tile[row * tile_width + column] = source[min(max(left - radius_x + column, 0), width - 1)];
  }
  __syncthreads();  // the whole tile is written before any thread reads what others loaded

  const int x = left + threadIdx.x, y = top + threadIdx.y;
  if (x >= width || y >= height) return;
  Wide<T> best = neutral;
  for (int dy = 0; dy <= 2 * radius_y; ++dy) {
    const T* samples = tile + (threadIdx.y + dy) * tile_width + threadIdx.x;
    for (int dx = 0; dx <= 2 * radius_x; ++dx)
      best = Erodes ? min(best, samples[dx]) : max(best, samples[dx]);
  }
  out[y * pitch + x] = best;
}

}  // namespace

Launch tile_pass(const Pass& pass) {
  const int tile_samples =
      (pass.block.width + 2 * pass.radius_x) * (pass.block.height + 2 * pass.radius_y);
  const double instructions = 4.0 * (2 * pass.radius_x + 1) * (2 * pass.radius_y + 1) +
                              20.0 * tile_samples / (pass.block.width * pass.block.height);
  return with_arguments(pass, [&]<class T, class Pick>(T, Pick, auto... images) {
    return bind_kernel_in_bands(
        *pass.device, instructions, erode_tile<T, Pick::is_min>,
        grid_over(pass.in.width, pass.in.height, pass.block, tile_samples * sizeof(T)), images...,
        pass.radius_x, pass.radius_y, Pick::template neutral<T>);
  });
}

}  // namespace ks::erode
