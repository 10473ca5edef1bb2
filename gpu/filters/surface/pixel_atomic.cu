#include "gpu/filters/surface/plain.cuh"

namespace ks::surface {
namespace {

// `column` has too few threads. Here every pixel has one, and the smallest hit wins by atomicMin.
template <class T>
__global__ void surface_pixel_atomic(const T* in, int* rows, int width, int height, int pitch,
                                     Options<T> p) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = p.first_row + blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= p.end_row) return;

  const int left = max(x - 1, 0), right = min(x + 1, width - 1);
  for (int run = 0; run < p.depth; ++run) {
    const T* row = in + (y + run) * pitch;
    if (!(row[x] >= p.threshold && row[left] >= p.threshold && row[right] >= p.threshold)) return;
  }
  // The rows start as -1. Read as unsigned, that is the largest row, so any hit replaces it.
  atomicMin(reinterpret_cast<unsigned*>(rows + x), y);
}

}  // namespace

Launch prepare_pixel_atomic(const Job& job) {
  return with_pixel_type(
      job.input.type, [&]<class T>(T) { return reset_then_search(job, surface_pixel_atomic<T>); });
}

}  // namespace ks::surface
