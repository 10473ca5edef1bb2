#pragma once

#include "gpu/device/launch.cuh"

// The memory side of the tuned 3×3 filters. A thread owns a chunk of 16 bytes in each of a few
// rows. It starts all its loads before it uses one, which keeps enough bytes in flight to fill the
// memory bus, and gets the pixels beside its chunk from the neighbouring lanes.
namespace ks {

constexpr int chunk_bytes = 16;
constexpr int chunk_words = 4;
// Fewer rows read the halo too often, and more leave too few threads.
constexpr int chunk_rows = 4;
constexpr int chunk_block_threads = 256;

template <class T>
constexpr int chunk_samples = chunk_bytes / sizeof(T);

template <class T>
constexpr int word_samples = 4 / sizeof(T);

// Words 1 to 4 are the chunk; words 0 and 5 hold the samples to its left and right.
struct ChunkRow {
  u32 word[chunk_words + 2];

  // Sample i of the chunk, from -1 to chunk_samples<T>.
  template <class T>
  __device__ T sample(int i) const {
    const int at = i + word_samples<T>;
    const u32 bits = word[at / word_samples<T>] >> (at % word_samples<T> * 8 * sizeof(T));
    if constexpr (std::is_floating_point_v<T>) {
      return __uint_as_float(bits);
    } else {
      return static_cast<T>(bits);
    }
  }
};

// Loads the thread's chunk from rows top … top + Rows - 1; edge pixels repeat outwards. Every lane
// of a warp must call this, and the warp must lie along one row of the block.
template <class T, int Rows>
__device__ void load_chunk_rows(Plane<const T> in, int chunk, int top, ChunkRow (&rows)[Rows]) {
  constexpr int sample_bytes = sizeof(T);
  const int lane = threadIdx.x % warp_size;
  const int last_chunk = (in.width - 1) / chunk_samples<T>;
  const int x = min(chunk, last_chunk) * chunk_samples<T>;
  // The warp's two end lanes have no neighbour to ask, and share one more load.
  const bool loads_outer = lane == 0 ? x > 0 : lane == warp_size - 1 && chunk < last_chunk;
  const int outer_word = lane == 0 ? -1 : chunk_words;

  uint4 own[Rows];
  u32 outer[Rows];
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const T* start = in.row(in.clamp_y(top + r)) + x;
    own[r] = __ldg(reinterpret_cast<const uint4*>(start));
    outer[r] = loads_outer ? __ldg(reinterpret_cast<const u32*>(start) + outer_word) : 0;
  }
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    const u32 from_left = __shfl_up_sync(all_lanes, own[r].w, 1);
    const u32 from_right = __shfl_down_sync(all_lanes, own[r].x, 1);
    const u32 left = chunk == 0  ? own[r].x << (32 - 8 * sample_bytes)
                     : lane == 0 ? outer[r]
                                 : from_left;
    const u32 right = lane == warp_size - 1 ? outer[r] : from_right;
    rows[r] = {left, own[r].x, own[r].y, own[r].z, own[r].w, right};
  }

  if (chunk == last_chunk) {
    // Copy the row's last sample into the place after it, wherever in the chunk that is.
    const int end_byte = (in.width - x) * sample_bytes;
    constexpr u32 sample_digits = ((1U << 4 * sample_bytes) - 1) & 0x1111;
    const u32 selector = 0x7654 - (sample_bytes * sample_digits << 4 * (end_byte % 4));
#pragma unroll
    for (int w = 1; w <= chunk_words + 1; ++w) {
      // A branch here would become an index, and move the rows from registers to local memory.
      const u32 bytes = w == end_byte / 4 + 1 ? selector : 0x7654;
#pragma unroll
      for (ChunkRow& row : rows) row.word[w] = __byte_perm(row.word[w - 1], row.word[w], bytes);
    }
  }
}

// The body of a kernel. `output_word(rows, w, x, y)` gives the output for word w of rows[1], which
// starts at (x, y). Rows share whatever it computes from one of them: the compiler sees to that.
template <class T, class OutputWord>
__device__ void filter_chunks(Plane<const T> in, Plane<T> out, OutputWord output_word) {
  const int x = grid_x() * chunk_samples<T>;
  const int top = grid_y() * chunk_rows;
  if (top >= in.height) return;
  ChunkRow rows[chunk_rows + 2];
  load_chunk_rows(in, grid_x(), top - 1, rows);
  if (x >= in.width) return;

  // Column by column, which needs the fewest registers.
  Pack<u32, chunk_words> results[chunk_rows];
#pragma unroll
  for (int i = 0; i < chunk_words; ++i) {
#pragma unroll
    for (int r = 0; r < chunk_rows; ++r)
      results[r].at[i] = output_word(rows + r, i + 1, x + i * word_samples<T>, top + r);
  }
  // Rows past the end land on the last, which is written after them. Branches would undo the order
  // above.
#pragma unroll
  for (int r = chunk_rows - 1; r >= 0; --r) {
    store_pack(reinterpret_cast<u32*>(&out(x, min(top + r, in.height - 1))), results[r]);
  }
}

inline Grid chunk_grid(const Layout& image, Block block) {
  return grid_over(ceil_div<int>(image.row_bytes(), chunk_bytes),
                   ceil_div(image.height, chunk_rows), block);
}

}  // namespace ks
