#include "gpu/filters/sobel/plain.cuh"

namespace ks::sobel {
namespace {

// The textbook cure for `global`'s eightfold reads. Today's L1 cache is the same memory and had
// already cured them, so the barrier and the halo may well cost more than they save.
template <class T>
__global__ void sobel_tile(const T* in, T* out, int width, int height, int pitch, Options<T> p) {
  extern __shared__ uint4 shared_memory[];
  T* tile = reinterpret_cast<T*>(shared_memory);
  const int tile_width = blockDim.x + 2, tile_height = blockDim.y + 2;
  const int left = blockIdx.x * blockDim.x - 1, top = blockIdx.y * blockDim.y - 1;
  for (int row = threadIdx.y; row < tile_height; row += blockDim.y) {
    const T* source = in + min(max(top + row, 0), height - 1) * pitch;
    for (int column = threadIdx.x; column < tile_width; column += blockDim.x)
      tile[row * tile_width + column] = source[min(max(left + column, 0), width - 1)];
  }
  __syncthreads();  // the whole tile is written before any thread reads what others loaded

  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const T* above = tile + threadIdx.y * tile_width + threadIdx.x;
  const T* level = above + tile_width;
  const T* below = level + tile_width;
  const Wide<T> nw = above[0], n = above[1], ne = above[2];
  const Wide<T> w = level[0], e = level[2];
  const Wide<T> sw = below[0], s = below[1], se = below[2];

  const Wide<T> gx = (ne - nw) + 2 * (e - w) + (se - sw);
  const Wide<T> gy = (sw - nw) + 2 * (s - n) + (se - ne);
  Wide<T> edge = p.l2 ? length_of<T>(gx, gy) : abs(gx) + abs(gy);
  if constexpr (std::is_integral_v<T>) edge = min(edge, full_scale<T>);
  const bool on_border = x == 0 || y == 0 || x == width - 1 || y == height - 1;
  if (edge < p.threshold || (p.zero_border && on_border)) edge = 0;
  out[y * pitch + x] = p.invert ? full_scale<T> - edge : edge;
}

}  // namespace

Launch prepare_tile(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    const std::size_t tile_bytes = sizeof(T) * (job.block.width + 2) * (job.block.height + 2);
    return bind_plain<T>(job, sobel_tile<T>,
                         grid_over(job.input.width, job.input.height, job.block, tile_bytes));
  });
}

}  // namespace ks::sobel
