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
// There is no queue. Bytes tie so often that most batches improve no list, and a warp vote drops
// those; the others are merged whole (network.cuh).
//
// A byte cannot rank a whole window, so the candidates come in rounds of 232. Ranks 16 to 247
// number a round's candidates, and 0 to 15 the matches that earlier rounds left in the list.
//
// Limit: instruction issue, most of it the minima and maxima of the sorting network.
#include "gpu/device/warp.cuh"
#include "gpu/filters/similar/network.cuh"
#include "gpu/filters/similar/window.cuh"

namespace ks::similar {
namespace {

constexpr u32 high_bytes = 0xff00ff00;
constexpr u32 empty_rank = 0xff;
constexpr int first_new_rank = most_matches;
constexpr int round_size = (empty_rank - first_new_rank) / batch_size * batch_size;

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

  __device__ u32 add_in_multiplier(u32 a, u32 b) const { return a * one + b; }
  __device__ static u32 lesser(u32 a, u32 b) { return __vminu2(a, b); }
  __device__ void sort(u32& a, u32& b, int number) const {
    const u32 least = lesser(a, b);
    b = number % 3 == 0 ? __vmaxu2(a, b) : least * minus_one + add_in_multiplier(a, b);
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

// Whether a batch has a key that beats `worst`, for either pixel. Every rank in the list is lower
// than the batch's, so the batch's first rank can stand for them all.
__device__ bool can_improve(const u32 (&differences)[batch_size], u32 first_ranks, u32 worst) {
  u32 least = __vminu2(differences[0], differences[1]);
#pragma unroll
  for (int i = 2; i < batch_size; i += 2)
    least = __vimin3_u16x2(least, differences[i], differences[i + 1]);  // DPX: a minimum of three
  return __vminu2(least | first_ranks, worst) != worst;
}

// Merges candidates first … end - 1 into both lists. `own` is the thread's word of the tile, and
// `steps` has each candidate's distance from it in bytes. Returns false once the warp's lists are
// full of equal pixels, which no later candidate can beat.
template <bool NearEdge, int K>
__device__ bool search_round(PairComparator comparator, const u32* own, const int* steps, int first,
                             int end, u32 (&best)[K]) {
  const u32 own_pixels = *own & high_bytes;
  u32 ranks = in_both_keys(first_new_rank);
  for (; first < end; first += batch_size, ranks += in_both_keys(batch_size)) {
    const auto byte_steps = load_pack<batch_size>(steps + first);
    u32 batch[batch_size];
#pragma unroll
    for (int i = 0; i < batch_size; ++i) {
      const auto* candidates =
          reinterpret_cast<const u32*>(reinterpret_cast<const char*>(own) + byte_steps.at[i]);
      batch[i] = pair_of_differences<NearEdge>(own_pixels, *candidates);
    }
    if (!__any_sync(all_lanes, can_improve(batch, ranks, best[K - 1]))) continue;

    // The ranks' bytes are 0, so the multiplier can add them in. Near an edge they may be 0xff
    // instead, which only an OR leaves as it is.
#pragma unroll
    for (int i = 0; i < batch_size; ++i) {
      batch[i] = NearEdge ? batch[i] | ranks | in_both_keys(i)
                          : comparator.add_in_multiplier(batch[i], ranks + in_both_keys(i));
    }
    merge_batch(comparator, best, batch);
    if (__all_sync(all_lanes, (best[K - 1] & high_bytes) == 0)) return false;
  }
  return true;
}

// Ends a round for the pixel whose keys are at bit `shift`. `true_ranks` gets each match's rank in
// the whole window. In its key the match is then ranked by its slot, which keeps the list's order
// and wins ties against all candidates still to come, as a nearer match should.
template <int K>
__device__ void close_round(u32 (&best)[K], int shift, int first, u16 (&true_ranks)[K]) {
  u16 updated[K];
#pragma unroll
  for (int slot = 0; slot < K; ++slot) {
    const u32 rank = best[slot] >> shift & 0xff;
    updated[slot] = rank == empty_rank      ? no_rank
                    : rank < first_new_rank ? true_ranks[rank]
                                            : first + rank - first_new_rank;
    if (rank != empty_rank) best[slot] ^= (rank ^ slot) << shift;  // replaces rank by slot
  }
#pragma unroll
  for (int slot = 0; slot < K; ++slot) true_ranks[slot] = updated[slot];
}

template <int K>
__global__ void __launch_bounds__(512)
    similar_tuned_bytes(int first_block_row, Window<u8, 1, K> window, const int* steps,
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
  u32 best[K];
#pragma unroll
  for (u32& keys : best) keys = ~0U;
  u16 upper_ranks[K];
  u16 lower_ranks[K];
  bool is_searching = true;
  for (int first = 0; first < window.count && is_searching; first += round_size) {
    const int end = min(first + round_size, window.count);
    is_searching = near_edge ? search_round<true>(comparator, own, steps, first, end, best)
                             : search_round<false>(comparator, own, steps, first, end, best);
    close_round(best, 0, first, upper_ranks);
    close_round(best, 16, first, lower_ranks);
  }
  if (image.contains(x, y)) window.write(x, y, [&](int slot) { return upper_ranks[slot]; });
  if (image.contains(x, y + 1)) window.write(x, y + 1, [&](int slot) { return lower_ranks[slot]; });
}

}  // namespace

Launch prepare_tuned_bytes(const Job& job) {
  const int radius = Params(job.settings).radius;
  const int row_bytes = sizeof(u32) * (job.block.width + 2 * radius);
  std::vector<int> byte_steps;
  for (const Offset offset : offsets_nearest_first(radius)) {
    byte_steps.push_back(offset.dy * row_bytes + offset.dx * int{sizeof(u32)});
  }
  const SharedDeviceImage steps = table_on_device(*job.device, byte_steps);
  const Grid grid = grid_over(job.input.width, ceil_div(job.input.height, 2), job.block,
                              row_bytes * 2 * (job.block.height + radius));
  return with_window_of<u8, 1>(job, [&]<class W>(W window) {
    return owning(bind_kernel_in_bands(*job.device, 2.0 * W::slots * window.count,
                                       similar_tuned_bytes<W::slots>, grid, window,
                                       steps->view().as<const int>().data, PairComparator{}),
                  steps);
  });
}

}  // namespace ks::similar
