// similar, tuned: the few candidates that beat a list's worst wait in a queue, and a sorting
// network merges them 8 at a time.
//
// Problem: `branchless` and `tile` pay for a whole insertion for each candidate, though once the
// list holds good matches few candidates get in. A branch around the insertion saves little: among
// a warp's 32 lanes there is nearly always one that needs it.
//
// Idea: a thread still takes one pixel, and a warp 32 pixels of a row. Candidates come nearest
// first, so the good matches tend to come early. Each lane puts aside those that beat its list, in
// a queue of its own in shared memory (stream compaction). For each batch:
//
//   8 keys → queue those below the list's worst → could the next batch overflow a lane's queue?
//                                                   no:  next batch
//                                                   yes: all lanes merge 8 keys (network.cuh)
//
// The whole warp takes the same branch, so there is no divergence, and by then most lanes have
// something to merge. 8-bit grey has its own kernel, tuned_bytes.cu.
//
// Limit: instruction issue and shared memory, with a load and a store for each candidate.
#include "gpu/device/warp.cuh"
#include "gpu/filters/similar/network.cuh"
#include "gpu/filters/similar/tile_pixel.cuh"

namespace ks::similar {
namespace {

// For network.cuh: keys that have a variable each.
struct KeyComparator {
  template <class Key>
  __device__ static Key lesser(Key a, Key b) {
    return min(a, b);
  }
  template <class Key>
  __device__ static void sort(Key& a, Key& b, int /*number*/) {
    const bool swaps = b < a;  // 64-bit keys have no minimum of their own, so this is shared
    const Key greater = sizeof(Key) == 4 ? max(a, b) : swaps ? a : b;
    a = sizeof(Key) == 4 ? min(a, b) : swaps ? b : a;
    b = greater;
  }
};

constexpr int queue_length = 2 * batch_size;

// A lane's queue. Those of a warp are interleaved, so each lane keeps to its own bank however many
// keys it holds. Keys carry their rank, so they may leave in any order.
template <class Key>
class Queue {
 public:
  // The block's queues lie at the start of shared memory.
  __device__ Queue()
      : bottom_(thread_in_block() / warp_size * queue_length * step +
                threadIdx.x % warp_size * sizeof(Key)),
        end_(bottom_) {}

  __device__ bool holds_over(int count) const { return end_ > bottom_ + count * step; }

  __device__ void push(Key key) {
    at(end_) = key;
    end_ += step;
  }

  __device__ void pop(Key (&batch)[batch_size], Key if_none) {
#pragma unroll
    for (int i = 0; i < batch_size; ++i)
      batch[i] = holds_over(i) ? at(end_ - (i + 1) * step) : if_none;
    end_ = max(end_ - batch_size * step, bottom_);
  }

 private:
  static constexpr int step = warp_size * sizeof(Key);

  __device__ static Key& at(int byte) {
    return *reinterpret_cast<Key*>(dynamic_shared<char>() + byte);
  }

  int bottom_, end_;  // in bytes, so that a push needs no arithmetic for its address
};

// Fills `best` with the best matches. `keys_from(first, batch)` makes a batch's keys.
template <class Pixel, class W, class Key, class KeysFrom>
__device__ void search_window(const W& window, KeysFrom keys_from, Key (&best)[W::slots]) {
  Queue<Key> queue;
#pragma unroll
  for (Key& key : best) key = Pixel::empty;
  Key worst = Pixel::empty;
  Key batch[batch_size];
  for (int first = 0; first < window.count; first += batch_size) {
    keys_from(first, batch);
    // The first candidates fill the list, so they skip the queue.
    if (first >= W::slots) {
#pragma unroll
      for (const Key key : batch) {
        if (Pixel::beats(key, worst)) queue.push(key);
      }
      if (!__any_sync(all_lanes, queue.holds_over(queue_length - batch_size))) continue;
      queue.pop(batch, Pixel::empty);
    }
    merge_batch(KeyComparator{}, best, batch);
#pragma unroll
    for (int slot = 0; slot < W::slots; ++slot) worst = slot < window.k ? best[slot] : worst;
    // No later candidate can beat an equal pixel.
    if (__all_sync(all_lanes, worst <= no_rank)) break;
  }
  if (!__any_sync(all_lanes, queue.holds_over(0))) return;
  queue.pop(batch, Pixel::empty);
  merge_batch(KeyComparator{}, best, batch);
}

// Shared memory holds the queues and then, if the device has room for it, the tile.
template <class W>
__global__ void __launch_bounds__(512) similar_tuned(int first_block_row, W window, bool has_tile) {
  using Pixel = TilePixel<typename W::Sample, W::channels>;
  using Key = typename Pixel::Key;
  const auto pixel_at = [&](int x, int y) {
    return window.image.contains(x, y) ? Pixel::of(window.pixel(x, y)) : Pixel::outside();
  };
  const int left = blockIdx.x * blockDim.x - window.radius;
  const int top = (first_block_row + blockIdx.y) * blockDim.y - window.radius;
  Plane<Pixel> tile =
      shared_tile<Pixel>(blockDim.x + 2 * window.radius, blockDim.y + 2 * window.radius);
  tile.data = reinterpret_cast<Pixel*>(dynamic_shared<Key>() + threads_in_block() * queue_length);
  if (has_tile) fill_tile(tile, [&](int x, int y) { return pixel_at(left + x, top + y); });

  // Threads beyond the image repeat an edge pixel, because every lane has to vote.
  const int y = first_block_row * blockDim.y + grid_y();
  const int x = window.image.clamp_x(grid_x());
  if (y >= window.image.height) return;  // the whole warp leaves

  const Pixel own = Pixel::of(window.pixel(x, y));
  const auto keys_from = [&](int first, Key(&batch)[batch_size]) {
    if (has_tile) {
      const BatchSteps<Pixel> steps(window.offsets + first, tile.width);
#pragma unroll
      for (int i = 0; i < batch_size; ++i)
        batch[i] = own.key(steps.load(i, &tile(x - left, y - top)), first + i);
      return;
    }
#pragma unroll
    for (int i = 0; i < batch_size; ++i) {
      const Offset offset = window.offsets[first + i];
      batch[i] = own.key(pixel_at(x + offset.dx, y + offset.dy), first + i);
    }
  };
  Key best[W::slots];
  search_window<Pixel>(window, keys_from, best);
  if (x == grid_x()) window.write(x, y, [&](int slot) { return best[slot] & no_rank; });
}

}  // namespace

Launch prepare_tuned(const Job& job) {
  // At radius 1 there is one batch, too little to pay for packing two pixels into a word.
  if (job.input.type == SampleType::u8 && job.input.channels == 1 &&
      Params(job.settings).radius > 1)
    return prepare_tuned_bytes(job);
  return with_window(job, [&]<class W>(W window) {
    using Pixel = TilePixel<typename W::Sample, W::channels>;
    const Block block = job.block;
    const std::size_t queues = sizeof(Pixel::empty) * queue_length * block.width * block.height;
    const std::size_t tile =
        sizeof(Pixel) * (block.width + 2 * window.radius) * (block.height + 2 * window.radius);
    const bool has_tile = queues + tile <= job.device->properties().sharedMemPerBlockOptin;
    return bind_kernel_in_bands(
        *job.device, 4.0 * W::slots * window.count, similar_tuned<W>,
        grid_over(job.input.width, job.input.height, block, queues + (has_tile ? tile : 0)), window,
        has_tile);
  });
}

}  // namespace ks::similar
