// surface, tuned for one scan: one launch, and one wait for memory.
//
// Problem: a scan is so small that its time goes to latency. `column` and `reduce` wait for one
// load after another down a column, and the atomic variants need a second launch to reset their
// output.
//
// Idea: a block takes a strip of columns, and goes through it in two steps.
// 1. Each thread loads 4 samples from each of 8 rows at once (bright_bits.cuh), and leaves a byte
//    of brightness bits for each of its columns in shared memory.
// 2. Each thread reads 32 rows of a column back as one word, and finds a run with a few ANDs.
//
//   step 1: the image                      step 2: shared memory, a line for each column
//              threadIdx.x 0   1   …                    word 0           word 1
//   rows 0 … 7     [4 pixels][   ]          column 0   [y=0|y=1|y=2|y=3][y=4| …
//   rows 8 … 15    [        ][   ]          column 1   [   |   |   |   ][   | …
//    … by threadIdx.y                       (y=1: the byte of the thread with threadIdx.y 1)
//
// The blocks of a strip, one below the other, meet by atomicMin. They form a thread block cluster,
// which has a barrier, so one of them can reset the output while the loads are under way. Before
// Hopper there are no clusters, and one block walks down the whole strip in several rounds.
//
// Limit: latency, of the launch, one trip to the L2 cache and the instructions around it.
#include "gpu/filters/surface/bright_bits.cuh"
#include "gpu/filters/surface/surface.hpp"

namespace ks::surface {
namespace {

constexpr int largest_cluster = 8;
// Wider loads of 8- and 16-bit samples would leave fewer threads, each with more to do in turn.
constexpr int own_columns = 4;
constexpr int word_rows = 32;
constexpr int threads_per_word = word_rows / thread_rows;

// How blocks cover the image. The host works it out, since every instruction adds to the latency.
struct StripPlan {
  int strip_columns;  // a strip loads one thread's columns more than this, as its halo
  int round_starts;   // rows on which a run can start and still end within the block's rows
  int column_words;   // in shared memory: the block's rows, and a word against bank conflicts
};

// Step 1, after the loads. A row of `bytes` is a column of the image.
template <class T, int Words>
__device__ void share_bright_bits(const ChunkBits<Words>& bright, Plane<u8> bytes) {
#pragma unroll
  for (int c = 0; c < own_columns; ++c) {
    bytes(threadIdx.y, threadIdx.x * own_columns + c) =
        bright.word[c / word_samples<T>] >> sample_bits<T> * (c % word_samples<T>);
  }
}

// Which of the low 32 bits start a run of `depth` set bits. If each bit says that a run of n starts
// there, `bits & bits >> k` says the same of n + k, for any k up to n. So the length doubles until
// one last step reaches `depth`.
__device__ u32 run_starts(u64 bits, int depth) {
  int length = 1;
#pragma unroll 1
  for (; 2 * length < depth; length *= 2) bits &= bits >> length;
  return static_cast<u32>(bits & bits >> (depth - length));
}

// Step 2: the rows of a column's word on which a surface starts. A run may end in the next word.
__device__ u32 surface_starts(Plane<u32> words, int word, int column, int last_column, int depth) {
  const auto bright_across = [&](int w) {
    return words(w, max(column - 1, 0)) & words(w, column) & words(w, min(column + 1, last_column));
  };
  const bool has_next = word + 2 < words.width;  // the last word of a column is padding
  const u32 next = has_next ? bright_across(word + 1) : 0;
  return run_starts(u64{next} << word_rows | bright_across(word), depth);
}

// The two halves of a barrier over the cluster, which keeps every atomicMin after the reset of the
// output. Without clusters a strip has one block, whose __syncthreads() does that.
__device__ void announce_reset([[maybe_unused]] bool has_reset) {
#if __CUDA_ARCH__ >= 900
  // The fence makes the reset visible to the other blocks. It is slow, so only the writers run it.
  if (has_reset) asm volatile("fence.acq_rel.cluster;" ::: "memory");
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#endif
}

__device__ void await_reset() {
#if __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.wait.acquire;" ::: "memory");
#endif
}

template <class T>
__global__ void __launch_bounds__(1024) surface_tuned(Search<T> search, StripPlan plan) {
  const int left = blockIdx.x * plan.strip_columns;
  const int last_column = search.image.width - 1 - left;
  // A thread beyond the image loads its last columns again.
  const int x = left + min(static_cast<int>(threadIdx.x), last_column / own_columns) * own_columns;
  int top = search.first_row + blockIdx.y * plan.round_starts;

  // In step 2, the four rows of threads that wrote a word share out the strip's columns. Column 0
  // lacks its left neighbour, so it belongs to the strip before.
  static_assert(own_columns == threads_per_word);
  const int word = threadIdx.y / threads_per_word;
  const int column = threadIdx.y % threads_per_word * blockDim.x + threadIdx.x;
  const bool has_column =
      (column > 0 || left == 0) && column <= min(plan.strip_columns, last_column);

  const bool resets = blockIdx.y == gridDim.y - 1 && word == 0;
  if (resets && has_column) search.rows[left + column] = gap;
  Pack<u32, own_columns / word_samples<T>> rows[thread_rows];
  load_rows(search.image, x, top + threadIdx.y * thread_rows, rows);
  announce_reset(resets);  // after the loads have started, so that the fence shares their wait

  const int shared_columns = blockDim.x * own_columns;
  const Plane<u32> words = shared_tile<u32>(plan.column_words, shared_columns);
  const Plane<u8> bytes = shared_tile<u8>(threads_per_word * plan.column_words, shared_columns);
  for (bool is_first_round = true;; is_first_round = false) {
    share_bright_bits<T>(bright_bits<T>(rows, search.cut), bytes);
    __syncthreads();  // all bytes are written before other threads read them as words
    if (is_first_round) await_reset();

    if (has_column) {
      const u32 starts = surface_starts(words, word, column, last_column, search.depth);
      const int y = top + word_rows * word + __ffs(starts) - 1;
      if (starts != 0 && y < search.end_row)
        atomicMin(reinterpret_cast<u32*>(search.rows + left + column), static_cast<u32>(y));
    }

    top += gridDim.y * plan.round_starts;
    if (top >= search.end_row) return;
    // Other threads may still be lowering these rows. An old value only costs a needless round.
    const bool is_searching =
        has_column && static_cast<u32>(__ldcg(search.rows + left + column)) > top;
    // This vote is also a barrier: all words are read before the next round overwrites them.
    if (!__syncthreads_or(is_searching)) return;
    load_rows(search.image, x, top + threadIdx.y * thread_rows, rows);
  }
}

template <class T>
Launch bind_strips(const Job& job) {
  Search<T> search(job);
  if (!can_be_reached<T>(search.cut)) search.end_row = 0;
  const Block block = job.block;
  const StripPlan plan{.strip_columns = (block.width - 1) * own_columns,
                       .round_starts = block.height * thread_rows - search.depth + 1,
                       .column_words = block.height / threads_per_word + 1};
  const int rounds = ceil_div(std::max(search.end_row - search.first_row, 1), plan.round_starts);
  const bool has_clusters = job.device->has_clusters(handle_of(surface_tuned<T>));
  const unsigned cluster = has_clusters ? std::min(rounds, largest_cluster) : 1;
  const Grid grid{dim3(ceil_div(std::max(job.input.width - 1, 1), plan.strip_columns), cluster),
                  dim3(block.width, block.height),
                  sizeof(u32) * plan.column_words * block.width * own_columns, cluster};
  return bind_kernel(*job.device, surface_tuned<T>, grid, search, plan);
}

}  // namespace

Launch prepare_tuned(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) { return bind_strips<T>(job); });
}

}  // namespace ks::surface
