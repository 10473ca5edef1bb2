// trace, the end of stage 4, and stage 5: follow the best moves back from the last column, and make
// gaps where the path has no edge.
//
// Problem: the reference reads one move after another. On a card each would be a trip to memory.
//
// Idea: a block takes a slice, and its first warp backtracks. The lanes guess that the path stays
// on its row and read 32 columns at once; a ballot then finds the first lane at which it turns.
//
//   column   x - 31   …   x - 3   x - 2   x - 1     x
//   lane       31           3       2       1       0
//   move        ?           ?     turns   stays   stays     so three columns are done
//
// After that a thread per column looks for an edge, and counts its neighbours' votes.
//
// Limit: latency, a trip to memory for each turn of the path.
#include "gpu/device/launch.cuh"
#include "gpu/device/warp.cuh"
#include "gpu/filters/trace/on_device.hpp"

namespace ks::trace {
namespace {

// The first row with the least total, found by one warp. With the total in the high half of a key
// and the row in its low half, one minimum finds both.
__device__ int cheapest_row(const u32* totals, int height) {
  u64 best = ~u64{0};
  for (int y = threadIdx.x; y < height; y += warp_size) best = min(best, u64{totals[y]} << 32 | y);
  return static_cast<u32>(warp_reduce<Minimum>(best));
}

// One warp writes the path that ends on row y. `moves` is transposed: moves(y, x).
__device__ void backtrack(Plane<u8> moves, int y, i32* rows) {
  for (int x = moves.height - 1; x >= 0;) {
    const int own_column = x - static_cast<int>(threadIdx.x);
    const int move = own_column >= 0 ? moves(y, own_column) : 0;
    const u32 turning_lanes = __ballot_sync(all_lanes, move != 0);
    const int columns_on_row = turning_lanes != 0 ? __ffs(turning_lanes) : warp_size;
    if (own_column >= 0 && threadIdx.x < columns_on_row) rows[own_column] = y;
    y += rows_of_move(__shfl_sync(all_lanes, move, columns_on_row - 1));
    x -= columns_on_row;
  }
}

__global__ void trace_finish(Scratch scratch, int skip, Plane<i32> output) {
  const Plane<const u8> tones{scratch.tones[blockIdx.x].data, scratch.tones.first.width,
                              scratch.tones.first.height, scratch.tones.first.stride};
  i32* rows = output.row(blockIdx.x);
  if (threadIdx.x < warp_size) {
    const u32* last_totals =
        scratch.totals.row(blockIdx.x) + tones.width % 2 * total_words(tones.height) + reach;
    backtrack(scratch.columns[blockIdx.x], cheapest_row(last_totals, tones.height), rows);
  }
  __syncthreads();  // the first warp has written the path before the other threads read it

  u8* votes = dynamic_shared<u8>();
  const int least_contrast = scratch.calibrations[blockIdx.x].levels.least_contrast;
  for (int x = threadIdx.x; x < tones.width; x += blockDim.x)
    votes[x] = sees_edge(tones, x, rows[x], least_contrast);
  __syncthreads();  // every column's vote is written before its neighbours count it
  for (int x = threadIdx.x; x < tones.width; x += blockDim.x)
    rows[x] = wins_vote(votes, tones.width, x) ? skip + rows[x] : gap;
}

}  // namespace

void finish_paths(const Batch& batch, Plane<i32> rows) {
  constexpr int threads = 512;
  launch(*batch.device, trace_finish,
         {dim3(batch.count), dim3(threads), static_cast<std::size_t>(rows.width)}, batch.scratch,
         batch.skip, rows);
}

}  // namespace ks::trace
