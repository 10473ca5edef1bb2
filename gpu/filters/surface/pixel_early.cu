#include "gpu/filters/surface/plain.cuh"

namespace ks::surface {
namespace {

// `pixel-atomic` tests all the tissue under the surface. Here a thread first looks whether it can
// still win. A stale answer costs only time, so the look needs no ordering.
template <class T>
__global__ void surface_pixel_early(const T* in, int* rows, int width, int height, int pitch,
                                    Options<T> p) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = p.first_row + blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= p.end_row) return;
  const unsigned best_so_far = __ldcg(rows + x);  // past the L1 cache, which atomics do not update
  if (best_so_far < static_cast<unsigned>(y)) return;

  const int left = max(x - 1, 0), right = min(x + 1, width - 1);
  for (int run = 0; run < p.depth; ++run) {
    const T* row = in + (y + run) * pitch;
    if (!(row[x] >= p.threshold && row[left] >= p.threshold && row[right] >= p.threshold)) return;
  }
  // The rows start as -1. Read as unsigned, that is the largest row, so any hit replaces it.
  atomicMin(reinterpret_cast<unsigned*>(rows + x), y);
}

}  // namespace

Launch prepare_pixel_early(const Job& job) {
  return with_pixel_type(
      job.input.type, [&]<class T>(T) { return reset_then_search(job, surface_pixel_early<T>); });
}

}  // namespace ks::surface
