#include "gpu/filters/similar/window.cuh"

namespace ks::similar {
namespace {

// `branchless` from a shared tile. That makes the loads cheaper, but they were not what it spent
// its time on.
template <class W>
__global__ void __launch_bounds__(512) similar_tile(int first_block_row, W window) {
  using T = typename W::Sample;
  using Order = Keys<T>;
  constexpr int channels = W::channels;
  const int left = blockIdx.x * blockDim.x - window.radius;
  const int top = (first_block_row + blockIdx.y) * blockDim.y - window.radius;
  const Plane<T> tile =
      shared_tile<T>((blockDim.x + 2 * window.radius) * channels, blockDim.y + 2 * window.radius);
  fill_tile(tile, [&](int i, int row) {
    return window.pixel(window.image.clamp_x(left + i / channels),
                        window.image.clamp_y(top + row))[i % channels];
  });

  const int x = grid_x();
  const int y = first_block_row * blockDim.y + grid_y();
  if (!window.image.contains(x, y)) return;
  const T* own = &tile((x - left) * channels, y - top);
  typename Order::Key best[W::slots];
#pragma unroll
  for (auto& key : best) key = Order::empty;
  for (int rank = 0; rank < window.count; ++rank) {
    const Offset offset = window.offsets[rank];
    const u32 apart =
        difference<T, channels>(own, own + offset.dy * tile.stride + offset.dx * channels);
    const bool is_inside = window.image.contains(x + offset.dx, y + offset.dy);
    insert_by_min_max(best, is_inside ? Order::make(apart, rank) : Order::empty);
  }
  window.write(x, y, [&](int slot) { return Order::rank(best[slot]); });
}

}  // namespace

Launch prepare_tile(const Job& job) {
  return with_window(job, [&]<class W>(W window) {
    const int tile_pixels =
        (job.block.width + 2 * window.radius) * (job.block.height + 2 * window.radius);
    return bind_per_pixel(job, similar_tile<W>, window, 8 * W::slots,
                          sizeof(typename W::Sample) * W::channels * tile_pixels);
  });
}

}  // namespace ks::similar
