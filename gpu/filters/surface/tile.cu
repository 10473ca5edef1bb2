#include "gpu/filters/surface/plain.cuh"

namespace ks::surface {
namespace {

// `pixel-atomic` reads a bright pixel up to 3 × depth times. Here a block reads each once, into a
// tile with a halo of a column on each side and depth - 1 rows below.
template <class T>
__global__ void surface_tile(const T* in, int* rows, int width, int height, int pitch,
                             Options<T> p) {
  extern __shared__ bool bright[];
  const int tile_width = blockDim.x + 2, tile_height = blockDim.y + p.depth - 1;
  const int left = blockIdx.x * blockDim.x - 1, top = p.first_row + blockIdx.y * blockDim.y;
  for (int row = threadIdx.y; row < tile_height; row += blockDim.y) {
    for (int column = threadIdx.x; column < tile_width; column += blockDim.x) {
      const int inside = min(max(left + column, 0), width - 1);
      bright[row * tile_width + column] =
          top + row < height && in[(top + row) * pitch + inside] >= p.threshold;
    }
  }
  __syncthreads();  // the whole tile is written before any thread reads what others loaded

  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = top + threadIdx.y;
  if (x >= width) return;
  for (int run = 0; run < p.depth; ++run) {
    const bool* three = bright + (threadIdx.y + run) * tile_width + threadIdx.x;
    if (!(three[0] && three[1] && three[2])) return;
  }
  // The rows start as -1. Read as unsigned, that is the largest row, so any hit replaces it.
  atomicMin(reinterpret_cast<unsigned*>(rows + x), y);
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
