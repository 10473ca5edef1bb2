#include "gpu/filters/surface/per_pixel.cuh"

namespace ks::surface {
namespace {

// `column` has too few threads. Here every pixel has one, and the smallest hit wins by atomicMin.
template <class T>
__global__ void surface_pixel_atomic(Search<T> search) {
  const int x = grid_x();
  const int y = search.first_row + grid_y();
  if (x >= search.image.width || y >= search.end_row) return;
  if (search.is_hit(x, y)) report_hit(search.rows, x, y);
}

}  // namespace

Launch prepare_pixel_atomic(const Job& job) {
  return with_pixel_type(
      job.input.type, [&]<class T>(T) { return reset_then_search(job, surface_pixel_atomic<T>); });
}

}  // namespace ks::surface
