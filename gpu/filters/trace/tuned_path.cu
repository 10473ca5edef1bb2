// trace, stage 4: the cheapest path, by dynamic programming (the Viterbi algorithm).
//
// A row's total is the cost of the cheapest path that ends on it. The new total of row y is its
// cost plus the least of 49 sums: an old total within 24 rows of y, plus the price of that move.
//
// Problem: the reference tries all 49 moves for every row.
//
// Idea: each column needs the one before it, so a block takes a whole slice, with the totals in
// shared memory and a barrier after each column. A thread takes four neighbouring rows, which share
// most of their minima: a row costs about 20 instructions that add and compare at once (DPX).
//
//   column x - 1      column x
//   row y - 24 --.
//      …          :--> rows y … y + 3    thread 0 has rows 0 … 3, thread 1 rows 4 … 7, and so on
//   row y + 27 --'
//
// Sums are compared as keys (trace.hpp): a total above the number of its move, in one word. So one
// minimum finds both, and settles ties as the reference does.
//
// Limit: shared-memory bandwidth and instruction issue alike.
#include "gpu/device/launch.cuh"
#include "gpu/device/packed.cuh"
#include "gpu/filters/trace/on_device.hpp"

namespace ks::trace {
namespace {

constexpr int own_rows = path_thread_rows;
constexpr int most_shared_bytes = 48 * 1024;

// A value for each of the thread's rows.
using OwnRows = Pack<u32, own_rows>;

// keys[d] is what a move from d rows below adds to a total. The move from d rows above has the same
// price and the number before, so its key is keys[d] - 1.
using MoveKeys = std::array<u32, reach + own_rows>;

// The old totals within reach of the thread's rows, in registers.
struct TotalsInReach {
  u32 totals[2 * reach + own_rows];

  // Loads them 16 bytes at a time. `own` points at the total of the thread's first row.
  __device__ explicit TotalsInReach(const u32* own) {
#pragma unroll
    for (int i = 0; i < 2 * reach + own_rows; i += own_rows) {
      const OwnRows four = load_pack<own_rows>(own - reach + i);
#pragma unroll
      for (int r = 0; r < own_rows; ++r) totals[i + r] = four.at[r];
    }
  }

  // Row 0 is the thread's first row.
  __device__ u32 operator[](int row) const { return totals[reach + row]; }
};

// min(best, total + key), in one DPX instruction on Hopper.
__device__ u32 try_move(u32 best, u32 total, u32 key) {
  return __viaddmin_u32(total, key, best);
}

// For each of the thread's rows, the best move from 2 to 24 rows below it. `total(i)` is the old
// total i rows below the thread's first row.
//
// From two rows on, every further row adds the same to a key. So row r can use the sums of row 0,
// total(i) + keys[i]: they are all too large by the same amount, which changes no minimum and is
// subtracted at the end. The four windows then overlap, as in the van Herk/Gil-Werman algorithm:
//
//   i        2  3  4  5 … 24  25 26 27
//   row 0    n  n  n  common               n: the near ends, one running minimum leftwards
//   row 1       n  n  common  f            f: the far ends, one running minimum rightwards
//   row 2          n  common  f  f
//   row 3             common  f  f  f
template <class Total>
__device__ OwnRows best_long_moves(const MoveKeys& keys, Total total) {
  constexpr int shortest = 2;
  u32 near = total(reach) + keys[reach];
#pragma unroll
  for (int i = shortest + own_rows; i < reach; ++i) near = try_move(near, total(i), keys[i]);
  OwnRows best;
#pragma unroll
  for (int r = own_rows - 1; r >= 0; --r) {
    near = try_move(near, total(shortest + r), keys[shortest + r]);
    best.at[r] = near;
  }
  u32 far = ~0U;
#pragma unroll
  for (int r = 1; r < own_rows; ++r) {
    far = try_move(far, total(reach + r), keys[reach + r]);
    const u32 excess = keys[shortest + r] - keys[shortest];
    best.at[r] = min(best.at[r], far) - excess;
  }
  return best;
}

// For each of the thread's rows, the least key of all 49 moves.
__device__ OwnRows best_moves(const MoveKeys& keys, const TotalsInReach& old) {
  constexpr int last = own_rows - 1;
  const OwnRows from_below = best_long_moves(keys, [&](int i) { return old[i]; });
  // Moves from above are the mirror image, counted upwards from the thread's last row.
  const OwnRows from_above = best_long_moves(keys, [&](int i) { return old[last - i]; });
  OwnRows best;
#pragma unroll
  for (int r = 0; r < own_rows; ++r) {
    const u32 staying = old[r];  // its key is 0
    u32 least = min(staying, min(from_below.at[r], from_above.at[last - r] - 1));
    least = try_move(least, old[r + 1], keys[1]);
    best.at[r] = try_move(least, old[r - 1], keys[1] - 1);
  }
  return best;
}

// A key without its move, plus a pixel's cost: the new total, ready for the next move's key.
__device__ u32 total_after(u32 key, u32 cost) {
  return (key & ~move_mask) + (cost << (cost_shift + move_bits));
}

// Takes the thread's rows on by one column. `pixels` holds a byte for each row: its cost on entry,
// and on return its best move, which tuned_backtrack.cu follows.
__device__ void advance_rows(const MoveKeys& keys, const u32* old_totals, u32* new_totals,
                             u32* pixels, int rows_inside) {
  const u32 costs = *pixels;
  const OwnRows best = best_moves(keys, TotalsInReach(old_totals));
  OwnRows totals;
  u32 moves = 0;
#pragma unroll
  for (int r = 0; r < own_rows; ++r) {
    moves += (best.at[r] & move_mask) << 8 * r;
    totals.at[r] = r < rows_inside ? total_after(best.at[r], byte_of(costs, r)) : unreachable;
  }
  store_pack(new_totals, totals);
  *pixels = moves;
}

// A block has little else to do while it waits for a column's costs, so it asks for them early.
__device__ void prefetch_costs(Plane<u8> columns, int x, int y) {
  constexpr int columns_ahead = 4;
  asm("prefetch.global.L2 [%0];" ::"l"(&columns(y, min(x + columns_ahead, columns.height - 1))));
}

// Takes a slice's paths through `count` columns. The totals are double-buffered: column x reads
// buffer x % 2 and writes the other. Each buffer has `reach` unreachable rows at either end, so no
// move needs a test. The totals are kept in global memory between launches, and throughout if the
// slice is too tall for shared memory.
template <bool InShared>
__global__ void __launch_bounds__(1024)
    trace_path(Scratch scratch, const __grid_constant__ MoveKeys keys, int first_column,
               int count) {
  const Plane<u8> columns = scratch.columns[blockIdx.x];  // transposed: columns(y, x)
  const int height = columns.width;
  const int buffer_words = total_words(height);
  u32* kept = scratch.totals.row(blockIdx.x);
  u32* totals = InShared ? dynamic_shared<u32>() : kept;
  for (int i = threadIdx.x; i < 2 * buffer_words; i += blockDim.x) {
    const int y = i % buffer_words - reach;
    const u32 at_start = y >= 0 && y < height ? 0 : unreachable;
    totals[i] = first_column > 0 ? kept[i] : at_start;
  }
  __syncthreads();  // the first totals are written before neighbouring threads read them

  for (int x = first_column; x < first_column + count; ++x) {
    const u32* old_totals = totals + x % 2 * buffer_words + reach;
    u32* new_totals = totals + (1 - x % 2) * buffer_words + reach;
    for (int y = own_rows * threadIdx.x; y < height; y += own_rows * blockDim.x) {
      prefetch_costs(columns, x, y);
      advance_rows(keys, old_totals + y, new_totals + y, reinterpret_cast<u32*>(&columns(y, x)),
                   height - y);
    }
    // The new totals are all written before the next column reads them, and the old ones are all
    // read before it overwrites them.
    __syncthreads();
  }
  if constexpr (InShared) {
    for (int i = threadIdx.x; i < 2 * buffer_words; i += blockDim.x) kept[i] = totals[i];
  }
}

}  // namespace

void extend_paths(const Batch& batch, int threads, int smoothness, int first_column, int count) {
  MoveKeys keys{};
  for (int rows = 0; rows < std::ssize(keys); ++rows) keys[rows] = move_key(rows, smoothness);
  const std::size_t bytes = 2 * sizeof(u32) * total_words(batch.scratch.tones.first.height);
  const bool fits = bytes <= most_shared_bytes;
  launch(*batch.device, fits ? trace_path<true> : trace_path<false>,
         {dim3(batch.count), dim3(threads), fits ? bytes : 0}, batch.scratch, keys, first_column,
         count);
}

}  // namespace ks::trace
