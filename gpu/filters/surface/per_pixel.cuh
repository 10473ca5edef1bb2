#pragma once

#include "gpu/device/launch.cuh"
#include "gpu/filters/surface/surface.hpp"

// What the variants with a thread per pixel share.
namespace ks::surface {

// Read as unsigned, a gap is the largest row, so any hit replaces it.
__device__ inline void report_hit(i32* rows, int x, int y) {
  atomicMin(reinterpret_cast<u32*>(rows + x), static_cast<u32>(y));
}

// Fills the output with gaps, then runs the kernel over the image.
template <class T>
Launch reset_then_search(const Job& job, void (*kernel)(Search<T>), std::size_t shared_bytes = 0) {
  static_assert(gap == -1);
  const Grid grid = grid_over(job.input.width, job.input.height, job.block, shared_bytes);
  return [=, device = job.device, search = Search<T>(job)](Progress&) {
    device->fill(search.rows, 0xff, search.image.width * sizeof(i32));
    launch(*device, kernel, grid, search);
  };
}

}  // namespace ks::surface
