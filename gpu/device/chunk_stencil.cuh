#pragma once

// The memory side of the tuned filters with small windows: it loads each thread's pixels, finds
// their neighbours and stores the results. A filter only says how to compute one word of output.
//
// A load takes hundreds of cycles, so the memory bus is busy only while many bytes are in flight
// (Little's law). A thread therefore owns a chunk of 16 bytes, the widest load, in each of 4 rows,
// and starts all its loads before it uses any. The chunks of a warp lie side by side, so each load
// is coalesced: 512 consecutive bytes.
//
//               lane 0       lane 1            lane 31
//   top - 1  o [ 16 bytes ] [ 16 bytes ]  …  [ 16 bytes ] o    halo row
//   top      o [##########] [##########]  …  [##########] o    #: the pixels that a lane computes
//    …
//   top + 3  o [##########] [##########]  …  [##########] o
//   top + 4  o [          ] [          ]  …  [          ] o    halo row
//
// The pixels beside a chunk come from the neighbouring lanes' registers, by warp shuffles. Only the
// words marked o, beyond the ends of the warp, need another load. There is no shared memory, and so
// no barrier.
//
// A small image would leave most multiprocessors idle while a few threads work through 64 bytes
// each. There a thread gets narrower chunks and fewer rows.
#include "gpu/device/chunk.cuh"
#include "gpu/device/warp.cuh"

namespace ks {

constexpr int chunk_block_threads = 256;

// A thread's share of the image: a chunk in each of several rows.
template <int Words, int Rows>
struct Patch {
  static constexpr int words = Words;
  static constexpr int rows = Rows;
};

// With fewer rows the two halo rows are too large a share, and more take too many registers.
using LargePatch = Patch<widest_chunk, 4>;
using SmallPatch = Patch<2, 2>;

// One row of a thread's pixels, in registers. The chunk starts at word 1. Word 0 and the word
// after the chunk are its neighbours.
struct ChunkRow {
  u32 word[widest_chunk + 2];
};

// What a filter sees: the words around the word whose output it computes. After unrolling every
// index is a constant, so these functions only name registers.
template <class T>
struct Stencil {
  const ChunkRow* middle_row;
  int middle_word;

  // dx and dy are -1, 0 or 1.
  __device__ u32 word(int dx, int dy) const { return middle_row[dy].word[middle_word + dx]; }

  // The sample at (x + dx, y + dy), for dx from -1 to word_samples<T>.
  __device__ T sample(int dx, int dy) const {
    const int at = middle_word * word_samples<T> + dx;
    const u32 bits =
        middle_row[dy].word[at / word_samples<T>] >> at % word_samples<T> * sample_bits<T>;
    if constexpr (std::is_floating_point_v<T>) {
      return __uint_as_float(bits);
    } else {
      return static_cast<T>(bits);
    }
  }
};

// Which chunk of the rows a thread has. A lane beyond the image loads the last chunk again, because
// every lane has to take part in the shuffles.
template <class T, int Words>
struct ChunkPlace {
  static constexpr int samples = Words * word_samples<T>;

  int lane = threadIdx.x % warp_size;
  int chunk = grid_x();
  int last_chunk;
  int x;  // of the first sample that is loaded

  __device__ explicit ChunkPlace(int image_width)
      : last_chunk((image_width - 1) / samples), x(min(chunk, last_chunk) * samples) {}

  __device__ bool is_first_lane() const { return lane == 0; }
  __device__ bool is_last_lane() const { return lane == warp_size - 1; }
};

template <int Words>
struct LoadedRow {
  Pack<u32, Words> chunk;
  u32 outer_word;  // o in the diagram; only the first and the last lane have one
};

// Starts a row's loads, and does not wait for them. One instruction serves both ends of the warp.
// __vimin_s32_relu(a, b) is max(min(a, b), 0): a clamp in one DPX instruction.
template <class T, int Words>
__device__ LoadedRow<Words> load_row(Plane<const T> in, int y, const ChunkPlace<T, Words>& place) {
  const bool has_outer_word =
      place.is_first_lane() ? place.x > 0 : place.is_last_lane() && place.chunk < place.last_chunk;
  const u32* words = words_at(in, place.x, __vimin_s32_relu(y, in.height - 1));
  return {load_chunk<Words>(words),
          has_outer_word ? __ldg(words + (place.is_first_lane() ? -1 : Words)) : 0};
}

template <class T>
constexpr u32 first_sample_everywhere = sizeof(T) == 1   ? 0x0000
                                        : sizeof(T) == 2 ? 0x1010
                                                         : 0x3210;

// Adds the words to the left and the right of the chunk. At the image's left edge, the first sample
// repeats.
template <class T, int Words>
__device__ ChunkRow with_neighbours(const LoadedRow<Words>& loaded,
                                    const ChunkPlace<T, Words>& place) {
  const auto& own = loaded.chunk.at;
  const u32 from_left_lane = __shfl_up_sync(all_lanes, own[Words - 1], 1);
  const u32 from_right_lane = __shfl_down_sync(all_lanes, own[0], 1);
  ChunkRow row;
  row.word[0] = place.chunk == 0        ? __byte_perm(own[0], 0, first_sample_everywhere<T>)
                : place.is_first_lane() ? loaded.outer_word
                                        : from_left_lane;
#pragma unroll
  for (int w = 0; w < Words; ++w) row.word[w + 1] = own[w];
  row.word[Words + 1] = place.is_last_lane() ? loaded.outer_word : from_right_lane;
  return row;
}

// For __byte_perm(previous word, word, …): the word as it is.
constexpr u32 keep_word = byte_order(4, 5, 6, 7);

// As keep_word, but from `byte` on the sample before that repeats. Each hexadecimal digit of a
// selector numbers a byte.
template <class T>
__device__ u32 repeat_from(int byte) {
  const u32 repeated = first_sample_everywhere<T> + 0x1111 * (4 + byte - sizeof(T));
  const u32 kept = (1U << 4 * byte) - 1;
  return (keep_word & kept) | (repeated & ~kept);
}

// At the image's right edge, the last sample repeats. The edge may lie anywhere in the chunk or the
// word after it. Registers cannot be indexed at run time (the rows would move to local memory), so
// every word is rewritten, and those before the edge stay as they are.
template <class T, int Words, int Rows>
__device__ void repeat_right_edge(ChunkRow (&rows)[Rows], int samples_inside) {
#pragma unroll
  for (int w = 1; w <= Words + 1; ++w) {
    const u32 selector =
        repeat_from<T>(__vimin_s32_relu(samples_inside * int{sizeof(T)} - 4 * (w - 1), 4));
#pragma unroll
    for (ChunkRow& row : rows) row.word[w] = __byte_perm(row.word[w - 1], row.word[w], selector);
  }
}

// The thread's chunk of rows top … top + Rows - 1, with edge pixels repeated outwards. All lanes of
// a warp must make the call, and the warp must lie along one row of the block.
template <int Words, class T, int Rows>
__device__ void load_chunk_rows(Plane<const T> in, int top, ChunkRow (&rows)[Rows]) {
  const ChunkPlace<T, Words> place(in.width);
  LoadedRow<Words> loaded[Rows];
#pragma unroll
  for (int r = 0; r < Rows; ++r) loaded[r] = load_row(in, top + r, place);
#pragma unroll
  for (int r = 0; r < Rows; ++r) rows[r] = with_neighbours(loaded[r], place);
  if (const int inside = in.width - place.x; inside < (Words + 1) * word_samples<T>)
    repeat_right_edge<T, Words>(rows, inside);
}

// A thread's output, before it is stored.
template <class T, class P>
struct PatchResults {
  int left, top;
  Pack<u32, P::words> rows[P::rows];

  // Replaces each word by `change(word, x, y)`, where (x, y) is its first sample.
  template <class Change>
  __device__ void change_each(Change change) {
#pragma unroll
    for (int r = 0; r < P::rows; ++r) {
#pragma unroll
      for (int w = 0; w < P::words; ++w)
        rows[r].at[w] = change(rows[r].at[w], left + w * word_samples<T>, top + r);
    }
  }
};

// The body of a kernel: `output_word(Stencil<T>)` gives the output for a stencil's middle word, and
// `finish(PatchResults&)` may then change the results. Several stencils contain each input row, and
// the compiler computes what they have in common once.
template <class P, class T, class OutputWord, class Finish>
__device__ void filter_chunks(Plane<const T> in, Plane<T> out, OutputWord output_word,
                              Finish finish) {
  const int x = grid_x() * P::words * word_samples<T>;
  const int top = grid_y() * P::rows;
  if (top >= in.height) return;  // the whole warp leaves
  ChunkRow rows[P::rows + 2];
  load_chunk_rows<P::words>(in, top - 1, rows);
  if (x >= in.width) return;  // only now, since the shuffles needed this lane

  // Going down each column of words before the next needs the fewest registers.
  PatchResults<T, P> results{x, top};
#pragma unroll
  for (int w = 0; w < P::words; ++w) {
#pragma unroll
    for (int r = 0; r < P::rows; ++r)
      results.rows[r].at[w] = output_word(Stencil<T>{&rows[r + 1], w + 1});
  }
  finish(results);
  // A branch for each row would make the compiler compute row by row. Instead, rows below the image
  // are stored on its last row, from the bottom up, so that the true last row overwrites them.
#pragma unroll
  for (int r = P::rows - 1; r >= 0; --r)
    store_pack(words_at(out, x, min(top + r, in.height - 1)), results.rows[r]);
}

// Calls `bind(Patch, Grid)` with large patches if they leave the device enough warps to hide
// latency.
template <class Bind>
Launch with_patch(const Device& device, const Layout& image, Block block, Bind bind) {
  const auto with = [&]<class P>(P patch) {
    return bind(patch, grid_over(ceil_div<int>(image.row_bytes(), P::words * sizeof(u32)),
                                 ceil_div(image.height, P::rows), block));
  };
  const i64 large_patches = image.bytes() / sizeof(PatchResults<u8, LargePatch>::rows);
  return gives_warps(device, large_patches, 16) ? with(LargePatch{}) : with(SmallPatch{});
}

}  // namespace ks
