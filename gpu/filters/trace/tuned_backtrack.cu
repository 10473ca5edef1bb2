// trace, the end of stage 4, and stage 5: join the halves of the path, follow the best moves back
// from there, and make gaps where the path has no edge.
//
// Problem: the reference reads one move after another. On a GPU each would be a trip to memory.
//
// Idea: the best paths to different rows soon merge, when they are followed back. So a block cuts a
// slice's path into pieces, and a thread follows each from a guess. Wherever a piece does not begin
// on the row where the one before it ended, it is followed again from there.
//
//                 piece 2     piece 1     piece 0
//   round 1     ___/‾‾‾‾‾   ___/‾‾‾‾‾   ___/‾‾‾‾‾  ← the middle of the slice
//   round 2     _________   _________
//
// Piece 0 starts right, so at worst each round settles one more. A scan takes about five rounds.
// After that a thread per column looks for an edge, and counts its neighbours' votes.
//
// Limit: latency, a trip to the L2 cache for each column of a piece in each round.
#include "gpu/device/launch.cuh"
#include "gpu/device/warp.cuh"
#include "gpu/filters/trace/on_device.hpp"

namespace ks::trace {
namespace {

constexpr int finish_threads = 1024;

// The least meeting_at of all rows. The whole block must make the call.
__device__ u64 cheapest_meeting(Plane<u32> totals, int width, int height, int smoothness) {
  __shared__ u64 of_warps[finish_threads / warp_size];
  const auto last_totals = [&](int half) {
    return totals.row(half) + half_of(width, half).count % 2 * total_words(height) + reach;
  };
  u64 best = ~u64{0};
  for (int y = threadIdx.x; y < height; y += finish_threads)
    best = min(best, meeting_at(last_totals(0), last_totals(1), y, smoothness));
  best = warp_reduce<Minimum>(best);
  if (threadIdx.x % warp_size == 0) of_warps[threadIdx.x / warp_size] = best;
  __syncthreads();  // every warp's best is written before any is read
  return warp_reduce<Minimum>(of_warps[threadIdx.x % warp_size]);
}

// Half of the block's threads take each half of the path. `moves` is transposed: moves(y, x).
__device__ void backtrack(Plane<u8> moves, u64 meeting, i32* rows) {
  constexpr int pieces = finish_threads / 2;
  constexpr int shortest_piece = 8;
  __shared__ int exits[finish_threads];
  const int half = threadIdx.x / pieces;
  const int piece = threadIdx.x % pieces;
  const Sweep sweep = half_of(moves.height, half);
  const int length = max(ceil_div(sweep.count, pieces), shortest_piece);
  const int last = sweep.count - 1 - piece * length;
  int entry = end_of_half(meeting, half);
  bool is_stale = last >= 0;
  do {
    if (is_stale) {
      int y = entry;
      for (int i = last; i > max(last - length, -1); --i) {
        rows[sweep.column(i)] = y;
        y += rows_of_move(moves(y, sweep.column(i)));
      }
      exits[threadIdx.x] = y;
    }
    __syncthreads();  // every piece's exit is written before the next piece reads it
    is_stale = piece > 0 && last >= 0 && exits[threadIdx.x - 1] != entry;
    if (is_stale) entry = exits[threadIdx.x - 1];
    // This vote is also a barrier, after which exits may be overwritten and the path may be read.
  } while (__syncthreads_or(is_stale));
}

__global__ void __launch_bounds__(finish_threads)
    trace_finish(Scratch scratch, Params params, Plane<i32> output) {
  const Plane<const u8> tones{scratch.tones[blockIdx.x].data, scratch.tones.first.width,
                              scratch.tones.first.height, scratch.tones.first.stride};
  i32* rows = output.row(blockIdx.x);
  const u64 meeting =
      cheapest_meeting(scratch.totals[blockIdx.x], tones.width, tones.height, params.smoothness);
  backtrack(scratch.columns[blockIdx.x], meeting, rows);

  i8* votes = dynamic_shared<i8>();
  const Survey survey = scratch.survey(blockIdx.x);
  for (int x = threadIdx.x; x < tones.width; x += finish_threads)
    votes[x] = vote_of(tones, survey, x, rows[x]);
  __syncthreads();  // every column's vote is written before its neighbours count it
  for (int x = threadIdx.x; x < tones.width; x += finish_threads)
    rows[x] = wins_vote(votes, survey, tones.width, x) ? params.skip + rows[x] : gap;
}

}  // namespace

void finish_paths(const Batch& batch, Plane<i32> rows) {
  launch(*batch.device, trace_finish,
         {dim3(batch.count), dim3(finish_threads), static_cast<std::size_t>(rows.width)},
         batch.scratch, batch.params, rows);
}

}  // namespace ks::trace
