#include "gpu/filters/surface/plain.cuh"

namespace ks::surface {
namespace {

// The atomic variants need their output reset first. Here a block owns its columns from top to
// bottom: each thread tries every blockDim.y-th row, and a tree in shared memory keeps the least.
template <class T>
__global__ void surface_reduce(const T* in, int* rows, int width, int height, int pitch,
                               Options<T> p) {
  extern __shared__ int least[];
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int left = max(x - 1, 0), right = min(x + 1, width - 1);
  int y = p.first_row + threadIdx.y;
  for (; x < width && y < p.end_row; y += blockDim.y) {
    int run = 0;
    for (; run < p.depth; ++run) {
      const T* row = in + (y + run) * pitch;
      if (!(row[x] >= p.threshold && row[left] >= p.threshold && row[right] >= p.threshold)) break;
    }
    if (run == p.depth) break;
  }

  const int own = threadIdx.y * blockDim.x + threadIdx.x;
  least[own] = y;
  for (int count = blockDim.y; count > 1;) {
    const int half = (count + 1) / 2;
    __syncthreads();  // the upper half's results of the round before are written
    if (threadIdx.y + half < count) least[own] = min(least[own], least[own + half * blockDim.x]);
    count = half;
  }
  if (x < width && threadIdx.y == 0) rows[x] = least[own] < p.end_row ? least[own] : -1;
}

}  // namespace

Launch prepare_reduce(const Job& job) {
  const std::size_t shared_bytes = sizeof(int) * job.block.width * job.block.height;
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    return bind_plain(job, surface_reduce<T>,
                      grid_over(job.input.width, 1, job.block, shared_bytes));
  });
}

}  // namespace ks::surface
