#include "gpu/filters/surface/plain.cuh"

namespace ks::surface {
namespace {

// The CPU's loop, a column to a thread. A scan has a few hundred columns and a GPU wants a hundred
// thousand threads, so every row costs a full wait for memory.
template <class T>
__global__ void surface_column(const T* in, int* rows, int width, int height, int pitch,
                               Options<T> p) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= width) return;

  const int left = max(x - 1, 0), right = min(x + 1, width - 1);
  int y = p.first_row;
  for (; y < p.end_row; ++y) {
    int run = 0;
    for (; run < p.depth; ++run) {
      const T* row = in + (y + run) * pitch;
      if (!(row[x] >= p.threshold && row[left] >= p.threshold && row[right] >= p.threshold)) break;
    }
    if (run == p.depth) break;
  }
  rows[x] = y < p.end_row ? y : -1;
}

}  // namespace

Launch prepare_column(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    return bind_plain(job, surface_column<T>, grid_over(job.input.width, 1, as_line(job.block)));
  });
}

}  // namespace ks::surface
