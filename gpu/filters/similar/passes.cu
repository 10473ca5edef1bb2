#include "gpu/filters/similar/window.cuh"

namespace ks::similar {
namespace {

// `break` diverges over its list. Here there is no list: each pass over the window finds the least
// key after the one before. Nothing diverges, and everything is read k times.
template <class W>
__global__ void __launch_bounds__(512) similar_passes(int first_block_row, W window) {
  using Order = Keys<typename W::Sample>;
  const int x = grid_x();
  const int y = first_block_row * blockDim.y + grid_y();
  if (!window.image.contains(x, y)) return;

  typename Order::Key previous = 0;
  for (int slot = 0; slot < window.k; ++slot) {
    auto best = Order::empty;
    for (int rank = 0; rank < window.count; ++rank) {
      const auto key = Order::make(window.difference_at(x, y, window.offsets[rank]), rank);
      if (slot == 0 || key > previous) best = min(best, key);
    }
    window.matches(x * window.k + slot, y) = window.offset_of(Order::rank(best));
    previous = best;
  }
}

}  // namespace

Launch prepare_passes(const Job& job) {
  return with_window(job, [&]<class W>(W window) {
    return bind_per_pixel(job, similar_passes<W>, window, 16 * window.k * W::channels);
  });
}

}  // namespace ks::similar
