// similar, tuned for 8-bit grey: the batches of tuned.cu, on two pixels to an instruction.
//
// Problem: tuned.cu spends a 32-bit key on each candidate, though the difference of two bytes needs
// only 8 bits.
//
// Idea: a key is 16 bits, so a register holds those of two pixels, and one SIMD instruction
// compares both. A thread takes a pixel and the one below it. The block's tile in shared memory has
// a word for each such pair, laid out so that one instruction turns two words into two keys:
//
//                byte 3        byte 2     byte 1        byte 0
//   tile word    lower pixel   0          upper pixel   0          (0xff outside the image)
//   keys         difference    rank       difference    rank
//
// In a large window only the nearest batch is sure to be merged into the list (network.cuh). Of the
// other candidates, the k best lie in the k batches with the least minima, as in a tournament. A
// minimum costs a third of a merge, so each pixel chooses its own k batches, and merges only those:
//
//   batches   [ ] [ ] [ ] [ ] [ ] [ ] [ ] [ ] [ ] [ ] …
//              ↓       ↓           ↓   ↓                   merged
//
// A byte cannot number a whole window, so a key's rank only counts the merged candidates, and the
// batches come in rounds of 240. Ranks 0 to 15 are the matches that earlier rounds left in the
// list.
//
// Limit: instruction issue. The integer pipe and shared memory are nearly as busy.
#include "gpu/device/warp.cuh"
#include "gpu/filters/similar/network.cuh"
#include "gpu/filters/similar/window.cuh"

namespace ks::similar {
namespace {

constexpr u32 high_bytes = 0xff00ff00;
constexpr u32 empty_rank = 0xff;
constexpr int first_new_rank = most_matches;
constexpr int most_merged = (empty_rank - first_new_rank) / batch_size * batch_size;
constexpr int group_size =
    batch_size * batch_size;  // candidates, whose batches' minima are a batch
constexpr int round_size = 30 * group_size;

__device__ constexpr u32 in_both_keys(u32 rank) {
  return in_every_sample<u16>(rank);
}

// For network.cuh: compares both halves of two registers at once.
//
// Minima and maxima share the SM's integer pipe while its multiplier idles, so two in three maxima
// are computed there, as a + b - min(a, b) by multiply-adds. That is exact for both halves: any
// carry out of the low half is borrowed back, since the true result fits. The factors come from the
// host, or the compiler would turn the products back into additions.
struct PairComparator {
  u32 one = 1;
  u32 minus_one = ~0U;

  __device__ static u32 lesser(u32 a, u32 b) { return __vminu2(a, b); }
  __device__ void sort(u32& a, u32& b, int number) const {
    const u32 least = lesser(a, b);
    b = number % 3 == 0 ? __vmaxu2(a, b) : least * minus_one + (a * one + b);
    a = least;
  }
};

// Half a word of the tile.
__device__ u32 tile_half(Plane<const u8> image, int x, int y) {
  return image.contains(x, y) ? image(x, y) << 8 : empty_rank;
}

// Two keys, still without their ranks. __vabsdiffu4 is |a - b| for each byte, so a candidate's mark
// for being outside the image passes through. Copying that mark over the difference gives 0xffff,
// the empty key.
template <bool NearEdge>
__device__ u32 pair_of_differences(u32 own_pixels, u32 candidates) {
  const u32 keys = __vabsdiffu4(own_pixels, candidates);
  return NearEdge ? keys | __byte_perm(keys, 0, byte_order(0, 0, 2, 2)) : keys;
}

__device__ u32 least_of(const u32 (&batch)[batch_size]) {
  u32 least = __vminu2(batch[0], batch[1]);
#pragma unroll
  for (int i = 2; i < batch_size; i += 2)
    least = __vimin3_u16x2(least, batch[i], batch[i + 1]);  // DPX: a minimum of three
  return least;
}

// An empty key stays empty.
__device__ u32 with_rank(u32 keys, u32 rank) {
  return (keys & high_bytes) | in_both_keys(rank) | __vcmpeq2(keys, ~0U);
}

// Where the candidates that keys stand for lie in the whole window, for each of the two pixels. It
// has an entry for each match of earlier rounds, and then one for each merged batch.
class TrueRanks {
 public:
  __device__ TrueRanks() { set(empty_rank, in_both_keys(no_rank - empty_rank % batch_size)); }

  // For a batch's first rank.
  __device__ void set(u32 rank, u32 both) { entries_[entry_of(rank)] = both; }
  __device__ u32 both(u32 rank) const { return entries_[entry_of(rank)]; }

  __device__ u32 of_keys(u32 keys) const {
    const u32 upper = byte_of(keys, 0), lower = byte_of(keys, 2);
    const auto in_batch = [](u32 rank) { return rank < first_new_rank ? 0 : rank % batch_size; };
    return __byte_perm(both(upper), both(lower), byte_order(0, 1, 6, 7)) + in_batch(upper) +
           (in_batch(lower) << 16);
  }

 private:
  __device__ static u32 entry_of(u32 rank) {
    return min(rank, first_new_rank + rank / batch_size - first_new_rank / batch_size);
  }

  u32 entries_[first_new_rank + (empty_rank + 1 - first_new_rank) / batch_size];
};

// The search for a thread's two pixels, whose word of the tile is `own`.
template <bool NearEdge, int K>
class PairSearch {
 public:
  __device__ PairSearch(PairComparator comparator, const Offset* offsets, const u32* own,
                        int tile_width, TrueRanks& true_ranks)
      : comparator_(comparator),
        offsets_(offsets),
        own_(own),
        own_pixels_(*own & high_bytes),
        tile_width_(tile_width),
        true_ranks_(true_ranks) {
#pragma unroll
    for (u32& keys : best_) keys = ~0U;
  }

  // Of `count` candidates, the `nearest` are all merged. `matches` gets both pixels' true ranks.
  __device__ void run(int count, int nearest, u32 (&matches)[K]) {
    bool is_searching = true;
    for (int first = 0; first < nearest && is_searching; first += batch_size) {
      u32 batch[batch_size];
      load_batch(first, batch);
      true_ranks_.set(next_rank_, in_both_keys(first));
      is_searching = merge(batch, 0);
    }
    for (int first = nearest;; first += round_size) {
      const int end = min(first + round_size, count);
      if (is_searching && first < end) {
        choose_batches(first, end);
        is_searching = merge_chosen(end);
      }
#pragma unroll
      for (int slot = 0; slot < K; ++slot) matches[slot] = true_ranks_.of_keys(best_[slot]);
      if (!is_searching || end == count) return;
      rank_by_slot(matches);
    }
  }

 private:
  __device__ void load_batch(int first, u32 (&batch)[batch_size]) const {
    const BatchSteps<u32> steps(offsets_ + first, tile_width_);
#pragma unroll
    for (int i = 0; i < batch_size; ++i)
      batch[i] = pair_of_differences<NearEdge>(own_pixels_, steps.load(i, own_));
  }

  // `unused` marks a pixel that has no batch. Returns false once the warp's lists are full of equal
  // pixels, which no later candidate can beat.
  __device__ bool merge(u32 (&batch)[batch_size], u32 unused) {
    const u32 ranks = in_both_keys(next_rank_) | unused;
    next_rank_ += batch_size;
#pragma unroll
    for (int i = 0; i < batch_size; ++i) batch[i] |= ranks | in_both_keys(i);
    merge_batch(comparator_, best_, batch);
    return __any_sync(all_lanes, (best_[K - 1] & high_bytes) != 0);
  }

  // Gives the next ranks to the K batches with the least minima, in their own order. Where fewer
  // can help, the rest lie at or after `end`.
  __device__ void choose_batches(int first, int end) {
    // Batches are numbered from 1. The matches so far take part as number 0, and so win ties.
    u32 chosen[K];
#pragma unroll
    for (int slot = 0; slot < K; ++slot) chosen[slot] = with_rank(best_[slot], 0);
    u32 numbers = in_both_keys(1);
    for (int group = first; group < end; group += group_size) {
      u32 minima[batch_size];
#pragma unroll
      for (int i = 0; i < batch_size; ++i, numbers += in_both_keys(1)) {
        minima[i] = ~0U;
        if (group + i * batch_size >= end) continue;
        u32 batch[batch_size];
        load_batch(group + i * batch_size, batch);
        minima[i] = least_of(batch) | numbers;
      }
      if (!__any_sync(all_lanes, __vminu2(least_of(minima), chosen[K - 1]) != chosen[K - 1]))
        continue;
      merge_batch(comparator_, chosen, minima);
      if (__all_sync(all_lanes, (chosen[K - 1] & high_bytes) == 0)) break;
    }

    // Counted from 0 instead, whatever is no batch has one of a byte's last two numbers.
#pragma unroll
    for (u32& keys : chosen) keys = ((keys & ~high_bytes) + in_both_keys(0xff)) & ~high_bytes;
    sort_keys(comparator_, chosen);
#pragma unroll
    for (int slot = 0; slot < K; ++slot)
      true_ranks_.set(next_rank_ + slot * batch_size,
                      in_both_keys(first) + chosen[slot] * batch_size);
  }

  __device__ bool merge_chosen(int end) {
#pragma unroll 1
    for (int slot = 0; slot < K; ++slot) {
      const u32 firsts = true_ranks_.both(next_rank_);
      const int upper = firsts & 0xffff, lower = firsts >> 16;
      if (__all_sync(all_lanes, upper >= end && lower >= end)) break;
      const BatchSteps<u32> of_upper(offsets_ + (upper < end ? upper : 0), tile_width_);
      const BatchSteps<u32> of_lower(offsets_ + (lower < end ? lower : 0), tile_width_);
      u32 batch[batch_size];
#pragma unroll
      for (int i = 0; i < batch_size; ++i) {
        batch[i] = pair_of_differences<NearEdge>(
            own_pixels_,
            __byte_perm(of_upper.load(i, own_), of_lower.load(i, own_), byte_order(0, 1, 6, 7)));
      }
      if (!merge(batch, (upper < end ? 0 : 0xffff) | (lower < end ? 0 : 0xffff0000))) return false;
    }
    return true;
  }

  // Frees the ranks for another round. Slots keep the list's order, and win ties against all
  // candidates still to come, as nearer matches should.
  __device__ void rank_by_slot(const u32 (&matches)[K]) {
#pragma unroll
    for (int slot = 0; slot < K; ++slot) {
      true_ranks_.set(slot, matches[slot]);
      best_[slot] = with_rank(best_[slot], slot);
    }
    next_rank_ = first_new_rank;
  }

  PairComparator comparator_;
  const Offset* offsets_;
  const u32* own_;
  u32 own_pixels_;
  int tile_width_;
  TrueRanks& true_ranks_;  // it is indexed at run time, and so would take the rest out of registers
  u32 next_rank_ = first_new_rank;
  u32 best_[K];
};

template <int K>
__global__ void __launch_bounds__(512)
    similar_tuned_bytes(int first_block_row, Window<u8, 1, K> window, int nearest,
                        PairComparator comparator) {
  const Plane<const u8> image = window.image;
  const int left = blockIdx.x * blockDim.x - window.radius;
  const int top = 2 * (first_block_row + blockIdx.y) * blockDim.y - window.radius;
  const Plane<u32> tile =
      shared_tile<u32>(blockDim.x + 2 * window.radius, 2 * (blockDim.y + window.radius) - 1);
  fill_tile(tile, [&](int x, int y) {
    return tile_half(image, left + x, top + y) | tile_half(image, left + x, top + y + 1) << 16;
  });
  const bool near_edge =
      !image.contains(left, top) || !image.contains(left + tile.width - 1, top + tile.height);

  // Threads beyond the image search too, because every lane has to vote.
  const int x = grid_x();
  const int y = top + window.radius + 2 * threadIdx.y;
  const u32* own = &tile(x - left, y - top);
  TrueRanks true_ranks;
  u32 ranks[K];
  if (near_edge) {
    PairSearch<true, K>(comparator, window.offsets, own, tile.width, true_ranks)
        .run(window.count, nearest, ranks);
  } else {
    PairSearch<false, K>(comparator, window.offsets, own, tile.width, true_ranks)
        .run(window.count, nearest, ranks);
  }
  if (image.contains(x, y)) window.write(x, y, [&](int slot) { return ranks[slot] & 0xffff; });
  if (image.contains(x, y + 1)) window.write(x, y + 1, [&](int slot) { return ranks[slot] >> 16; });
}

// How many candidates are all merged. Choosing pays only among many more batches than a list has
// slots.
int nearest_of(int count, int slots) {
  return count <= std::min(most_merged, 3 * slots * batch_size) ? count : batch_size;
}

}  // namespace

Launch prepare_tuned_bytes(const Job& job) {
  const int radius = Params(job.settings).radius;
  const int row_bytes = sizeof(u32) * (job.block.width + 2 * radius);
  const Grid grid = grid_over(job.input.width, ceil_div(job.input.height, 2), job.block,
                              row_bytes * 2 * (job.block.height + radius));
  return with_window_of<u8, 1>(job, [&]<class W>(W window) {
    return bind_kernel_in_bands(*job.device, 2.0 * W::slots * window.count,
                                similar_tuned_bytes<W::slots>, grid, window,
                                nearest_of(window.count, W::slots), PairComparator{});
  });
}

}  // namespace ks::similar
