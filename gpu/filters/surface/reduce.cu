#include "gpu/device/launch.cuh"
#include "gpu/filters/surface/surface.hpp"

namespace ks::surface {
namespace {

// The atomic variants need their output reset first. Here a block owns its columns from top to
// bottom: each thread tries every blockDim.y-th row, and a tree in shared memory keeps the least.
template <class T>
__global__ void surface_reduce(Search<T> search) {
  const int x = grid_x();
  const bool has_column = x < search.image.width;
  int y = search.first_row + threadIdx.y;
  while (has_column && y < search.end_row && !search.is_hit(x, y)) y += blockDim.y;

  const Plane<int> least = shared_tile<int>(blockDim.x, blockDim.y);
  int& own = least(threadIdx.x, threadIdx.y);
  own = y;
  for (int count = blockDim.y; count > 1;) {
    const int half = (count + 1) / 2;
    __syncthreads();  // the upper half's results of the round before are written
    if (threadIdx.y + half < count) own = min(own, least(threadIdx.x, threadIdx.y + half));
    count = half;
  }
  if (has_column && threadIdx.y == 0) search.rows[x] = own < search.end_row ? own : gap;
}

}  // namespace

Launch prepare_reduce(const Job& job) {
  const std::size_t shared_bytes = sizeof(int) * job.block.width * job.block.height;
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    return bind_kernel(*job.device, surface_reduce<T>,
                       grid_over(job.input.width, 1, job.block, shared_bytes), Search<T>(job));
  });
}

}  // namespace ks::surface
