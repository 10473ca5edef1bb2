// Insertion into a sorted list, as one writes it for a CPU, and three changes that people try on
// it.
#include "gpu/filters/similar/window.cuh"

namespace ks::similar {
namespace {

enum class Insertion {
  // The threads of a warp leave the loop at different slots, and take turns from there on.
  shift_and_break,
  // The same, but the block rejoins after each candidate and before it writes.
  shift_and_barrier,
  // Wrong: the slot's old match, better than all after it, is lost.
  overwrite,
  // Wrong: no thread leaves early, so none diverges, and every slot ends up with the best match.
  overwrite_no_break,
};

template <Insertion How, int K>
__device__ void insert(u32 (&differences)[K], int (&ranks)[K], u32 difference, int rank) {
  constexpr bool shifts = How == Insertion::shift_and_break || How == Insertion::shift_and_barrier;
#pragma unroll
  for (int slot = 0; slot < K; ++slot) {
    if (difference >= differences[slot]) continue;
    if constexpr (shifts) {
#pragma unroll
      for (int later = K - 1; later > slot; --later) {
        differences[later] = differences[later - 1];
        ranks[later] = ranks[later - 1];
      }
    }
    differences[slot] = difference;
    ranks[slot] = rank;
    if constexpr (How != Insertion::overwrite_no_break) break;
  }
}

template <Insertion How, class W>
__global__ void __launch_bounds__(512) similar_insertion(int first_block_row, W window) {
  constexpr bool rejoins = How == Insertion::shift_and_barrier;
  const int x = grid_x();
  const int y = first_block_row * blockDim.y + grid_y();
  const bool has_pixel = window.image.contains(x, y);
  if (!has_pixel && !rejoins) return;

  u32 differences[W::slots];
  int ranks[W::slots];
#pragma unroll
  for (int slot = 0; slot < W::slots; ++slot) {
    differences[slot] = no_match;
    ranks[slot] = no_rank;
  }
  for (int rank = 0; rank < window.count; ++rank) {
    if (has_pixel)
      insert<How>(differences, ranks, window.difference_at(x, y, window.offsets[rank]), rank);
    if (rejoins) __syncthreads();  // protects no data: it only brings the threads together again
  }
  if (has_pixel) window.write(x, y, [&](int slot) { return ranks[slot]; });
}

template <Insertion How>
Launch prepare_insertion(const Job& job) {
  return with_window(job, [&]<class W>(W window) {
    return bind_per_pixel(job, similar_insertion<How, W>, window, 8 * W::slots);
  });
}

}  // namespace

Launch prepare_break(const Job& job) {
  return prepare_insertion<Insertion::shift_and_break>(job);
}

Launch prepare_barrier(const Job& job) {
  return prepare_insertion<Insertion::shift_and_barrier>(job);
}

Launch prepare_overwrite(const Job& job) {
  return prepare_insertion<Insertion::overwrite>(job);
}

Launch prepare_overwrite_no_break(const Job& job) {
  return prepare_insertion<Insertion::overwrite_no_break>(job);
}

}  // namespace ks::similar
