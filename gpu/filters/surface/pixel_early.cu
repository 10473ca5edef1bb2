#include "gpu/filters/surface/per_pixel.cuh"

namespace ks::surface {
namespace {

// `pixel-atomic` tests all the tissue under the surface. Here a thread first looks whether it can
// still win. A stale answer costs only time, so the look needs no ordering.
template <class T>
__global__ void surface_pixel_early(Search<T> search) {
  const int x = grid_x();
  const int y = search.first_row + grid_y();
  if (x >= search.image.width || y >= search.end_row) return;
  if (static_cast<u32>(__ldcg(search.rows + x)) < static_cast<u32>(y)) return;
  if (search.is_hit(x, y)) report_hit(search.rows, x, y);
}

}  // namespace

Launch prepare_pixel_early(const Job& job) {
  return with_pixel_type(
      job.input.type, [&]<class T>(T) { return reset_then_search(job, surface_pixel_early<T>); });
}

}  // namespace ks::surface
