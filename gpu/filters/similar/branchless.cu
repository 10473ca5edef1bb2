#include "gpu/filters/similar/window.cuh"

namespace ks::similar {
namespace {

// `break` branches on every slot. With difference and rank packed into one key, a minimum and a
// maximum per slot do the same, and the warp stays together. Every candidate pays for all slots.
template <class W>
__global__ void __launch_bounds__(512) similar_branchless(int first_block_row, W window) {
  using Order = Keys<typename W::Sample>;
  const int x = grid_x();
  const int y = first_block_row * blockDim.y + grid_y();
  if (!window.image.contains(x, y)) return;

  typename Order::Key best[W::slots];
#pragma unroll
  for (auto& key : best) key = Order::empty;
  for (int rank = 0; rank < window.count; ++rank) {
    insert_by_min_max(best, Order::make(window.difference_at(x, y, window.offsets[rank]), rank));
  }
  window.write(x, y, [&](int slot) { return Order::rank(best[slot]); });
}

}  // namespace

Launch prepare_branchless(const Job& job) {
  return with_window(job, [&]<class W>(W window) {
    return bind_per_pixel(job, similar_branchless<W>, window, 8 * W::slots);
  });
}

}  // namespace ks::similar
