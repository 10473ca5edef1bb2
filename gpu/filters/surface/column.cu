#include "gpu/device/launch.cuh"
#include "gpu/filters/surface/surface.hpp"

namespace ks::surface {
namespace {

// The CPU's loop, a column to a thread. A scan has a few hundred columns and a card wants a hundred
// thousand threads, so every row costs a full wait for memory.
template <class T>
__global__ void surface_column(Search<T> search) {
  const int x = grid_x();
  if (x >= search.image.width) return;
  int y = search.first_row;
  while (y < search.end_row && !search.is_hit(x, y)) ++y;
  search.rows[x] = y < search.end_row ? y : gap;
}

}  // namespace

Launch prepare_column(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    return bind_kernel(*job.device, surface_column<T>,
                       grid_over(job.input.width, 1, as_line(job.block)), Search<T>(job));
  });
}

}  // namespace ks::surface
