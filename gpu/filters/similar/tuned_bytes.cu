// Limited by instruction issue, most of it the minima and maxima of the sorting network.
//
// tuned.cu for 8-bit grey, with two pixels to a register: a thread takes one pixel and the one
// below it, and each key is 16 bits, a byte of difference over a byte of rank. A byte cannot rank a
// whole window, so the candidates come in rounds. After each, the list's entries are renumbered by
// their slots, which keeps their order and puts them before everything still to come.
#include "gpu/filters/similar/network.cuh"
#include "gpu/filters/similar/window.cuh"

namespace ks::similar {
namespace {

constexpr u32 both_halves = 0x00010001;
constexpr u32 empty_rank = 0xff;
constexpr int first_new_rank = most_matches;
constexpr int round_size = (empty_rank - first_new_rank) / batch_size * batch_size;

// Minima and maxima share the integer pipe while the multiplier idles, so two in three maxima are
// computed there instead, as a + b - min(a, b). The factors come from the host, or the compiler
// would turn the products back into an addition.
struct KeyPairs {
  u32 one = 1;
  u32 minus_one = ~0U;

  __device__ u32 sum(u32 a, u32 b) const { return a * one + b; }
  __device__ static u32 lesser(u32 a, u32 b) { return __vminu2(a, b); }
  __device__ void sort(u32& a, u32& b, int step) const {
    const u32 least = lesser(a, b);
    b = step % 3 == 0 ? __vmaxu2(a, b) : least * minus_one + sum(a, b);
    a = least;
  }
};

// A pixel in the high byte; the low byte is 0, or 0xff outside the image.
__device__ u32 tile_half(Plane<const u8> image, int x, int y) {
  return image.contains(x, y) ? image(x, y) << 8 : empty_rank;
}

// Merges candidates first … end - 1 into the lists. False once no later candidate can get in.
template <bool NearEdge, int K>
__device__ bool search_round(KeyPairs order, const u32* own, const int* steps, int first, int end,
                             u32 (&best)[K]) {
  const u32 centre = *own & 0xff00ff00;
  u32 rank = first_new_rank * both_halves;
  for (; first < end; first += batch_size, rank += batch_size * both_halves) {
    const auto byte_steps = load_pack<batch_size>(steps + first);
    u32 batch[batch_size];
#pragma unroll
    for (int i = 0; i < batch_size; ++i) {
      const auto* other =
          reinterpret_cast<const u32*>(reinterpret_cast<const char*>(own) + byte_steps.at[i]);
      batch[i] = __vabsdiffu4(centre, *other);
      if constexpr (NearEdge) batch[i] |= __byte_perm(batch[i], 0, 0x2200);
    }
    u32 least = __vminu2(batch[0], batch[1]);
#pragma unroll
    for (int i = 2; i < batch_size; i += 2) least = __vimin3_u16x2(least, batch[i], batch[i + 1]);
    if (!__any_sync(all_lanes, __vminu2(least | rank, best[K - 1]) != best[K - 1])) continue;

#pragma unroll
    for (int i = 0; i < batch_size; ++i) {
      batch[i] = NearEdge ? batch[i] | rank | i * both_halves
                          : order.sum(batch[i], rank + i * both_halves);
    }
    merge_batch(order, best, batch);
    // Nothing beats a full list of equal pixels.
    if (__all_sync(all_lanes, (best[K - 1] & 0xff00ff00) == 0)) return false;
  }
  return true;
}

// Turns one pixel's ranks within the round into true ones, and renumbers its keys by slot.
template <int K>
__device__ void close_round(u32 (&best)[K], int shift, int first, u16 (&true_ranks)[K]) {
  u16 updated[K];
#pragma unroll
  for (int slot = 0; slot < K; ++slot) {
    const u32 rank = best[slot] >> shift & 0xff;
    updated[slot] = rank == empty_rank      ? no_rank
                    : rank < first_new_rank ? true_ranks[rank]
                                            : first + rank - first_new_rank;
    if (rank != empty_rank) best[slot] ^= (rank ^ slot) << shift;
  }
#pragma unroll
  for (int slot = 0; slot < K; ++slot) true_ranks[slot] = updated[slot];
}

template <int K>
__global__ void __launch_bounds__(512)
    similar_tuned_bytes(int first_block_row, Window<u8, 1, K> window, const int* steps,
                        KeyPairs order) {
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

  const int x = grid_x();
  const int y = top + window.radius + 2 * threadIdx.y;
  const u32* own = &tile(x - left, y - top);
  u32 best[K];
#pragma unroll
  for (u32& keys : best) keys = ~0U;
  u16 upper_ranks[K];
  u16 lower_ranks[K];
  bool can_improve = true;
  for (int first = 0; first < window.count && can_improve; first += round_size) {
    const int end = min(first + round_size, window.count);
    can_improve = near_edge ? search_round<true>(order, own, steps, first, end, best)
                            : search_round<false>(order, own, steps, first, end, best);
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
                                       steps->view().as<const int>().data, KeyPairs{}),
                  steps);
  });
}

}  // namespace ks::similar
