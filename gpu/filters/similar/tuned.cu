// Limited by the integer pipe, which does the minima and maxima.
//
// For every format but 8-bit grey, which has tuned_bytes.cu. `branchless` pays for a full insertion
// per candidate. Here they come in batches of 8: a warp vote drops a batch that improves no lane's
// list, and a sorting network merges the others.
#include "gpu/filters/similar/network.cuh"
#include "gpu/filters/similar/window.cuh"

namespace ks::similar {
namespace {

struct WholeKeys {
  template <class Key>
  __device__ static Key lesser(Key a, Key b) {
    return min(a, b);
  }
  template <class Key>
  __device__ static void sort(Key& a, Key& b, int /*step*/) {
    const Key greater = max(a, b);
    a = min(a, b);
    b = greater;
  }
};

template <bool NearEdge, class W, class Key>
__device__ void search(const W& window, int x, int y, Key (&best)[W::slots]) {
  using T = typename W::Sample;
  const T* own = window.pixel(x, y);
  for (int first = 0; first < window.count; first += batch_size) {
    const auto offsets = load_pack<batch_size>(window.offsets + first);
    Key batch[batch_size];
    bool improves = false;
#pragma unroll
    for (int i = 0; i < batch_size; ++i) {
      const Offset offset = offsets.at[i];
      const u32 apart =
          NearEdge ? window.difference_at(x, y, offset)
                   : difference<T, W::channels>(
                         own, own + (offset.dy * window.image.stride + offset.dx * W::channels));
      batch[i] = Keys<T>::make(apart, first + i);
      improves |= batch[i] < best[W::slots - 1];
    }
    if (__any_sync(all_lanes, improves)) merge_batch(WholeKeys{}, best, batch);
  }
}

template <class W>
__global__ void __launch_bounds__(512) similar_tuned(int first_block_row, W window) {
  using Order = Keys<typename W::Sample>;
  // Threads beyond the image repeat an edge pixel, because every lane has to vote.
  const int y = first_block_row * blockDim.y + grid_y();
  const int x = window.image.clamp_x(grid_x());
  if (y >= window.image.height) return;

  typename Order::Key best[W::slots];
#pragma unroll
  for (auto& key : best) key = Order::empty;
  const bool is_inner = window.image.contains(x - window.radius, y - window.radius) &&
                        window.image.contains(x + window.radius, y + window.radius);
  if (__all_sync(all_lanes, is_inner)) {
    search<false>(window, x, y, best);
  } else {
    search<true>(window, x, y, best);
  }
  if (x == grid_x()) window.write(x, y, [&](int slot) { return Order::rank(best[slot]); });
}

}  // namespace

Launch prepare_tuned(const Job& job) {
  if (job.input.type == SampleType::u8 && job.input.channels == 1) return prepare_tuned_bytes(job);
  return with_window(job, [&]<class W>(W window) {
    return bind_per_pixel(job, similar_tuned<W>, window, 4 * W::slots);
  });
}

}  // namespace ks::similar
