// similar, tuned: candidates in batches of 8, which a warp vote drops or a sorting network merges.
//
// Problem: `branchless` and `tile` pay for a whole insertion for each candidate, though once the
// list holds good matches few candidates get in.
//
// Idea: a thread still takes one pixel, and a warp 32 pixels of a row. Candidates come nearest
// first, so the good matches tend to come early. For each batch:
//
//   8 keys → does one beat the worst of the list, in any lane? → no:  next batch
//                                                              → yes: sort and merge (network.cuh)
//
// The whole warp takes the same branch, so there is no divergence. Merging a batch that cannot
// improve a lane's list leaves that list as it is. 8-bit grey has its own kernel, tuned_bytes.cu.
//
// Limit: the integer pipe, which does the minima and maxima.
#include "gpu/device/warp.cuh"
#include "gpu/filters/similar/network.cuh"
#include "gpu/filters/similar/window.cuh"

namespace ks::similar {
namespace {

// For network.cuh: the keys of window.cuh, one to a variable.
struct KeyComparator {
  template <class Key>
  __device__ static Key lesser(Key a, Key b) {
    return min(a, b);
  }
  template <class Key>
  __device__ static void sort(Key& a, Key& b, int /*number*/) {
    const Key greater = max(a, b);
    a = min(a, b);
    b = greater;
  }
};

// Fills `best` with the keys of the best matches of (x, y). Only a warp that is `NearEdge` tests
// whether its candidates lie in the image.
template <bool NearEdge, class W, class Key>
__device__ void search_window(const W& window, int x, int y, Key (&best)[W::slots]) {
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
    if (__any_sync(all_lanes, improves)) merge_batch(KeyComparator{}, best, batch);
  }
}

template <class W>
__global__ void __launch_bounds__(512) similar_tuned(int first_block_row, W window) {
  using Order = Keys<typename W::Sample>;
  // Threads beyond the image repeat an edge pixel, because every lane has to vote.
  const int y = first_block_row * blockDim.y + grid_y();
  const int x = window.image.clamp_x(grid_x());
  if (y >= window.image.height) return;  // the whole warp leaves

  typename Order::Key best[W::slots];
#pragma unroll
  for (auto& key : best) key = Order::empty;
  const bool is_inner = window.image.contains(x - window.radius, y - window.radius) &&
                        window.image.contains(x + window.radius, y + window.radius);
  if (__all_sync(all_lanes, is_inner)) {
    search_window<false>(window, x, y, best);
  } else {
    search_window<true>(window, x, y, best);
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
