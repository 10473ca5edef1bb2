// Limited by latency: the launch, one trip to the L2 cache, and the instructions around it.
//
// A scan is so small that its time goes to launching and to waiting for memory, so there is one
// launch and one wait. Each thread loads 16 bytes from each of 8 rows at once, and leaves a byte of
// brightness bits per column in shared memory. Then it takes 32 rows of one column as a word, and
// finds the first run in it with a few ANDs.
//
// The blocks that share a strip of columns meet by atomicMin. They form a cluster, so that one of
// them can reset the output while the loads are under way, which saves the atomic variants' second
// launch. Before Hopper there are no clusters, and one block walks down the whole strip.
#include "gpu/filters/surface/bright_bits.cuh"
#include "gpu/filters/surface/per_pixel.cuh"

namespace ks::surface {
namespace {

constexpr int largest_cluster = 8;

// How blocks cover the image, worked out on the host: every instruction here is waited for.
struct Cover {
  int strip_columns;  // a strip loads one thread's worth more than this, as its halo
  int round_starts;   // rows on which a run can start and still end in the block's rows
  int column_words;   // in shared memory: the block's rows, and one word that spreads the banks
};

template <class T>
__device__ void store_brightness(const uint4 (&rows)[thread_rows], Wide<T> cut, Plane<u8> bits) {
  u32 stacked[thread_words] = {};
  stack_brightness<T>(rows, cut, stacked);
#pragma unroll
  for (int c = 0; c < thread_columns<T>; ++c) {
    bits(threadIdx.y, threadIdx.x * thread_columns<T> + c) =
        stacked[c / word_samples<T>] >> 8 * sizeof(T) * (c % word_samples<T>);
  }
}

// The bits at which `depth` set bits start, by doubling the length of the runs.
__device__ u32 run_starts(u64 bright, int depth) {
  int length = 1;
#pragma unroll 1
  for (; 2 * length < depth; length *= 2) bright &= bright >> length;
  return static_cast<u32>(bright & bright >> (depth - length));
}

// The two halves of a barrier over the cluster: what is written before the first is seen after the
// second. A lone block has its own barrier in between.
__device__ void announce_reset([[maybe_unused]] bool has_written) {
#if __CUDA_ARCH__ >= 900
  if (has_written)
    asm volatile("fence.acq_rel.cluster;" ::: "memory");  // slow, so not in every thread
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#endif
}

__device__ void await_reset() {
#if __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.wait.acquire;" ::: "memory");
#endif
}

template <class T>
__global__ void __launch_bounds__(1024) surface_tuned(Search<T> search, Cover cover) {
  const int left = blockIdx.x * cover.strip_columns;
  const int last_column = search.image.width - 1 - left;
  const int x = left + min(static_cast<int>(threadIdx.x), last_column / thread_columns<T>) *
                           thread_columns<T>;
  int top = search.first_row + blockIdx.y * cover.round_starts;

  // In the search, four rows of the block share a word of each of the strip's columns.
  const int word = threadIdx.y / 4;
  const auto for_own_columns = [&](auto visit) {
#pragma unroll
    for (int i = 0; i < thread_columns<T> / 4; ++i) {
      const int c = (4 * i + threadIdx.y % 4) * blockDim.x + threadIdx.x;
      if ((c > 0 || left == 0) && c <= min(cover.strip_columns, last_column)) visit(c);
    }
  };
  const bool resets = blockIdx.y == gridDim.y - 1 && word == 0;
  if (resets) for_own_columns([&](int c) { search.rows[left + c] = gap; });
  uint4 rows[thread_rows];
  load_rows(search.image, x, top + threadIdx.y * thread_rows, rows);
  announce_reset(resets);  // after the loads have started, so that its fence shares their wait

  const Plane<u32> words = shared_tile<u32>(cover.column_words, 0);
  for (bool is_first_round = true;; is_first_round = false) {
    store_brightness<T>(rows, search.cut, shared_tile<u8>(4 * cover.column_words, 0));
    __syncthreads();  // the bits of all the block's rows are written
    if (is_first_round) await_reset();

    for_own_columns([&](int c) {
      const auto across = [&](int w) {
        return words(w, max(c - 1, 0)) & words(w, c) & words(w, min(c + 1, last_column));
      };
      const u32 below = word + 2 < cover.column_words ? across(word + 1) : 0;
      const u32 starts = run_starts(u64{below} << 32 | across(word), search.depth);
      const int y = top + 32 * word + __ffs(starts) - 1;
      if (starts != 0 && y < search.end_row) report_hit(search.rows, left + c, y);
    });

    top += gridDim.y * cover.round_starts;
    if (top >= search.end_row) return;
    bool is_searching = false;
    for_own_columns(
        [&](int c) { is_searching |= static_cast<u32>(__ldcg(search.rows + left + c)) > top; });
    // The barrier also keeps the next round from overwriting bits that are still being read.
    if (!__syncthreads_or(is_searching)) return;
    load_rows(search.image, x, top + threadIdx.y * thread_rows, rows);
  }
}

}  // namespace

Launch prepare_tuned(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) -> Launch {
    Search<T> search(job);
    // No integer reaches such a cut, and it does not fit in one.
    if (!std::is_floating_point_v<T> && search.cut > full_scale<T>) search.end_row = 0;
    const Block block = job.block;
    const Cover cover{(block.width - 1) * thread_columns<T>,
                      block.height * thread_rows - search.depth + 1, block.height / 4 + 1};
    const int rounds = ceil_div(std::max(search.end_row - search.first_row, 1), cover.round_starts);
    const bool has_clusters = job.device->has_clusters(handle_of(surface_tuned<T>));
    const unsigned cluster = has_clusters ? std::min(rounds, largest_cluster) : 1;
    const Grid grid{dim3(ceil_div(std::max(job.input.width - 1, 1), cover.strip_columns), cluster),
                    dim3(block.width, block.height),
                    sizeof(u32) * cover.column_words * block.width * thread_columns<T>, cluster};
    return bind_kernel(*job.device, surface_tuned<T>, grid, search, cover);
  });
}

}  // namespace ks::surface
