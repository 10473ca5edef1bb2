// Limited by the latency of its loads and by having two passes, each a launch with its own tail.
//
// A rectangle is a window down the columns and then one along the rows. Down is the easy way, since
// the samples of a word never meet, so the kernel writes its result transposed and is run twice.
// A thread takes one word of a group of 16 rows, whose windows have nearly all their rows in
// common.
#include "gpu/device/device_image.hpp"
#include "gpu/filters/erode/word.cuh"

namespace ks::erode {
namespace {

constexpr int group_rows = 16;

// A block is laid out as a strip this many words wide, whatever its shape, so that a warp both
// reads and writes whole 32-byte sectors.
constexpr int strip_words = 16;

// One word of every row, counted from the top of the group's first window.
template <class T, class Pick>
struct Column {
  using Samples = Word<T, Pick>;
  Plane<const u32> words;
  int top;

  __device__ Samples operator[](int row) const {
    return Samples::from(__ldg(words.row(__vimin_s32_relu(top + row, words.height - 1))));
  }
};

template <int Stride, class Samples, int Rows>
__device__ void widen(Samples (&rows)[Rows], int& missing) {
  if (Stride > missing) return;
  missing -= Stride;
#pragma unroll
  for (int i = 0; i + Stride < Rows; ++i) rows[i] = pick(rows[i], rows[i + Stride]);
}

// Windows of up to 15 rows fit in registers. They grow from one row in steps no longer than they
// already are, and these steps can add up to every even reach.
template <class T, class Pick>
__device__ void slide_short(Column<T, Pick> column, int reach, u32 (&results)[group_rows]) {
  constexpr int most_rows = 2 * group_rows - 2;
  Word<T, Pick> rows[most_rows];
#pragma unroll
  for (int i = 0; i < most_rows; ++i) rows[i] = column[i];
  widen<1>(rows, reach);
  widen<2>(rows, reach);
  widen<4>(rows, reach);
  widen<4>(rows, reach);
  widen<2>(rows, reach);
  widen<1>(rows, reach);
#pragma unroll
  for (int i = 0; i < group_rows; ++i) results[i] = rows[i].bits();
}

// A longer window is the end of this group, some whole groups, and the start of a later one. The
// threads below have picked over those whole groups anyway, and pass the result up.
template <class T, class Pick>
__device__ void slide_long(Column<T, Pick> column, int reach, u32 (&results)[group_rows]) {
  using Samples = Word<T, Pick>;
  const int block_groups = threads_in_block() / strip_words;
  const int whole_groups = reach / group_rows - 1;
  Samples* group_picks = dynamic_shared<Samples>() + thread_in_block();

  Samples ends[group_rows];
  Samples starts[group_rows];
#pragma unroll
  for (int i = 0; i < group_rows; ++i) {
    ends[i] = column[i];
    starts[i] = column[reach + i];
  }
  Samples running = starts[0];
#pragma unroll
  for (int i = 2; i < group_rows; i += 2) {
    if (i <= reach % group_rows) running = pick(running, column[reach - i], column[reach - i + 1]);
  }
#pragma unroll
  for (int i = group_rows - 2; i >= 0; --i) ends[i] = pick(ends[i], ends[i + 1]);

  group_picks[0] = ends[0];
  // The groups below the block have no thread of their own.
  const int own_group = thread_in_block() / strip_words;
  for (int below = block_groups; own_group + below < block_groups + whole_groups;
       below += block_groups) {
    Samples best = column[below * group_rows];
#pragma unroll
    for (int i = 1; i < group_rows; ++i) best = pick(best, column[below * group_rows + i]);
    group_picks[below * strip_words] = best;
  }
  __syncthreads();  // every group's pick is written
  for (int below = 1; below <= whole_groups; ++below)
    running = pick(running, group_picks[below * strip_words]);

#pragma unroll
  for (int i = 0; i < group_rows; ++i) {
    running = pick(running, starts[i]);
    results[i] = pick(ends[i], running).bits();
  }
}

// Word `index` of the row that sample s of each of the words makes up.
template <class T>
__device__ u32 transposed_word(const u32 (&words)[group_rows], int s, int index) {
  const u32* from = words + index * (4 / sizeof(T));
  if constexpr (sizeof(T) == 4) {
    return from[0];
  } else if constexpr (sizeof(T) == 2) {
    return __byte_perm(from[0], from[1], s == 0 ? 0x5410 : 0x7632);
  } else {
    const u32 halves = s < 2 ? 0x5140 : 0x7362;
    return __byte_perm(__byte_perm(from[0], from[1], halves), __byte_perm(from[2], from[3], halves),
                       s % 2 == 0 ? 0x5410 : 0x7632);
  }
}

template <class T, class Pick, bool IsLong>
__global__ void __launch_bounds__(256)
    erode_down_and_transpose(Plane<const T> in, Plane<T> out, int radius) {
  constexpr int word_samples = 4 / sizeof(T);
  // Rows are padded to whole strips, so every thread has a word to read.
  const int x = (blockIdx.x * strip_words + thread_in_block() % strip_words) * word_samples;
  const int y = (blockIdx.y * threads_in_block() + thread_in_block()) / strip_words * group_rows;
  const Column<T, Pick> column{
      {reinterpret_cast<const u32*>(in.data + x), 1, in.height, in.stride / word_samples},
      y - radius};

  u32 results[group_rows];
  if constexpr (IsLong) {
    slide_long<T, Pick>(column, 2 * radius, results);
  } else {
    slide_short(column, 2 * radius, results);
  }

#pragma unroll
  for (int s = 0; s < word_samples; ++s) {
    Pack<u32, group_rows / word_samples> row;
#pragma unroll
    for (int i = 0; i < group_rows / word_samples; ++i)
      row.at[i] = transposed_word<T>(results, s, i);
    if (out.contains(y, x + s)) store_pack(reinterpret_cast<u32*>(&out(y, x + s)), row);
  }
}

template <class T, class Pick>
Launch down_and_transpose(const Pass& pass, const View& in, const View& out, int radius) {
  const int threads = pass.block.width * pass.block.height;
  const int words = ceil_div<int>(in.row_bytes(), 4);
  const int picks = threads + 2 * radius / group_rows * strip_words;
  const Grid grid{
      dim3(ceil_div(words, strip_words), ceil_div(in.height, threads / strip_words * group_rows)),
      dim3(pass.block.width, pass.block.height), picks * sizeof(Word<T, Pick>)};
  const auto kernel = 2 * radius < group_rows ? erode_down_and_transpose<T, Pick, false>
                                              : erode_down_and_transpose<T, Pick, true>;
  return bind_kernel(*pass.device, kernel, grid, in.as<const T>(), out.as<T>(), radius);
}

}  // namespace

Launch tuned_sliding_pass(const Pass& pass) {
  const SharedDeviceImage transposed =
      on_device(*pass.device, Layout{pass.in.type, pass.in.height, pass.in.width});
  return with_types(pass, [&]<class T, class Pick>(T, Pick) {
    return owning(
        in_sequence(
            {down_and_transpose<T, Pick>(pass, pass.in, transposed->view(), pass.radius_y),
             down_and_transpose<T, Pick>(pass, transposed->view(), pass.out, pass.radius_x)}),
        transposed);
  });
}

}  // namespace ks::erode
