// Limited by shared-memory bandwidth and instruction issue alike.
//
// Columns follow one another, so a block takes a slice, with a barrier per column. A thread takes
// four rows. Beyond one row a move's price is linear, so those four share most of their minimum,
// and a row costs about 20 fused additions and minima rather than 49.
#include "gpu/device/launch.cuh"
#include "gpu/filters/trace/on_device.hpp"

namespace ks::trace {
namespace {

constexpr int own_rows = path_thread_rows;
constexpr int most_shared_bytes = 48 * 1024;

// Of the moves from below, going on past `reach` as seen from a thread's first row. A move from as
// far above has a key that is one less.
using Keys = std::array<u32, reach + own_rows>;

// For each of the thread's rows, the best of its moves of two rows or more on one side. `total(i)`
// is i rows from the thread's first, counted towards that side.
template <class Total>
__device__ void find_long_moves(const Keys& keys, Total total, u32 (&best)[own_rows]) {
  u32 near = total(reach) + keys[reach];
#pragma unroll
  for (int i = own_rows + 2; i < reach; ++i) near = __viaddmin_u32(total(i), keys[i], near);
#pragma unroll
  for (int r = own_rows - 1; r >= 0; --r)
    best[r] = near = __viaddmin_u32(total(r + 2), keys[r + 2], near);
  u32 far = ~0U;
#pragma unroll
  for (int r = 1; r < own_rows; ++r) {
    far = __viaddmin_u32(total(reach + r), keys[reach + r], far);
    best[r] = min(best[r], far) - (keys[2 + r] - keys[2]);
  }
}

// Moves four rows on by a column, and leaves their moves in place of their costs.
__device__ void step(const Keys& keys, const u32* before, u32* after, u32* costs, int rows_inside) {
  const u32 four_costs = *costs;
  u32 window[2 * reach + own_rows];
#pragma unroll
  for (int i = 0; i < 2 * reach + own_rows; i += own_rows) {
    const auto four = load_pack<own_rows>(before - reach + i);
#pragma unroll
    for (int r = 0; r < own_rows; ++r) window[i + r] = four.at[r];
  }
  u32 from_below[own_rows];
  u32 from_above[own_rows];
  find_long_moves(keys, [&](int i) { return window[reach + i]; }, from_below);
  find_long_moves(keys, [&](int i) { return window[reach + own_rows - 1 - i]; }, from_above);

  Pack<u32, own_rows> totals;
  u32 moves = 0;
#pragma unroll
  for (int r = 0; r < own_rows; ++r) {
    u32 best = min(window[reach + r], min(from_below[r], from_above[own_rows - 1 - r] - 1));
    best = __viaddmin_u32(window[reach + r + 1], keys[1], best);
    best = __viaddmin_u32(window[reach + r - 1], keys[1] - 1, best);
    const u32 cost = __byte_perm(four_costs, 0, 0x4440 + r);
    moves += (best & move_mask) << 8 * r;
    totals.at[r] =
        r < rows_inside ? (best & ~move_mask) + (cost << (cost_shift + move_bits)) : unreachable;
  }
  store_pack(after, totals);
  *costs = moves;
}

// Column x reads one half of a slice's totals, x % 2, and writes the other. They stay in global
// memory between launches, and throughout if the slice is too tall for shared memory.
template <bool is_shared>
__global__ void __launch_bounds__(1024)
    trace_path(Scratch scratch, const __grid_constant__ Keys keys, int first_column, int count) {
  const Plane<u8> columns = scratch.columns[blockIdx.x];
  const int height = columns.width;
  const int words = total_words(height);
  u32* kept = scratch.totals.row(blockIdx.x);
  u32* totals = is_shared ? dynamic_shared<u32>() : kept;
  for (int i = threadIdx.x; i < 2 * words; i += blockDim.x) {
    const int y = i % words - reach;
    totals[i] = first_column > 0 ? kept[i] : y >= 0 && y < height ? 0 : unreachable;
  }
  __syncthreads();  // threads read their neighbours' totals

  for (int x = first_column; x < first_column + count; ++x) {
    const u32* before = totals + x % 2 * words + reach;
    u32* after = totals + (1 - x % 2) * words + reach;
    for (int y = own_rows * threadIdx.x; y < height; y += own_rows * blockDim.x) {
      asm("prefetch.global.L2 [%0];" ::"l"(&columns(y, min(x + 4, columns.height - 1))));
      step(keys, before + y, after + y, reinterpret_cast<u32*>(&columns(y, x)), height - y);
    }
    __syncthreads();  // this column is complete, and the one before it is free to be overwritten
  }
  if constexpr (is_shared) {
    for (int i = threadIdx.x; i < 2 * words; i += blockDim.x) kept[i] = totals[i];
  }
}

// By one warp. Each lane reads a column ahead at the present row, so a level stretch takes one
// trip to memory, and the trips after it mostly end in the cache.
__device__ void trace_back(Plane<u8> moves, int y, i32* rows) {
  for (int x = moves.height - 1; x >= 0;) {
    const int own = x - static_cast<int>(threadIdx.x);
    const int move = own >= 0 ? moves(y, own) : 0;
    const u32 turns = __ballot_sync(all_lanes, move != 0);
    const int level = turns != 0 ? __ffs(turns) : warp_size;
    if (own >= 0 && threadIdx.x < level) rows[own] = y;
    y += rows_of_move(__shfl_sync(all_lanes, move, level - 1));
    x -= level;
  }
}

__global__ void trace_finish(Scratch scratch, int skip, Plane<i32> output) {
  u8* sees = dynamic_shared<u8>();
  const Plane<const u8> tones{scratch.tones[blockIdx.x].data, scratch.tones.first.width,
                              scratch.tones.first.height, scratch.tones.first.stride};
  i32* rows = output.row(blockIdx.x);
  if (threadIdx.x < warp_size) {
    const u32* totals =
        scratch.totals.row(blockIdx.x) + tones.width % 2 * total_words(tones.height) + reach;
    u64 best = ~u64{0};
    for (int y = threadIdx.x; y < tones.height; y += warp_size)
      best = std::min(best, u64{totals[y]} << 32 | y);
    for (int lanes = warp_size / 2; lanes > 0; lanes /= 2)
      best = std::min(best, __shfl_xor_sync(all_lanes, best, lanes));
    trace_back(scratch.columns[blockIdx.x], static_cast<u32>(best), rows);
  }
  __syncthreads();  // the path is written

  const int least_contrast = scratch.calibrations[blockIdx.x].levels.least_contrast;
  for (int x = threadIdx.x; x < tones.width; x += blockDim.x)
    sees[x] = sees_edge(tones, x, rows[x], least_contrast);
  __syncthreads();  // every column has voted
  for (int x = threadIdx.x; x < tones.width; x += blockDim.x)
    rows[x] = wins_vote(sees, tones.width, x) ? skip + rows[x] : gap;
}

}  // namespace

void extend_paths(const Batch& batch, int threads, int smoothness, int first_column, int count) {
  Keys keys{};
  for (int rows = 0; rows < std::ssize(keys); ++rows) keys[rows] = move_key(rows, smoothness);
  const std::size_t bytes = 2 * sizeof(u32) * total_words(batch.scratch.tones.first.height);
  const bool fits = bytes <= most_shared_bytes;
  launch(*batch.device, fits ? trace_path<true> : trace_path<false>,
         {dim3(batch.count), dim3(threads), fits ? bytes : 0}, batch.scratch, keys, first_column,
         count);
}

void finish_paths(const Batch& batch, Plane<i32> rows) {
  constexpr int threads = 512;
  launch(*batch.device, trace_finish,
         {dim3(batch.count), dim3(threads), static_cast<std::size_t>(rows.width)}, batch.scratch,
         batch.skip, rows);
}

}  // namespace ks::trace
