// surface, tuned for a stack of scans: read as few rows as possible.
//
// Problem: tuned.cu reads every row at once, because one scan leaves the GPU waiting. A stack
// fills the GPU, so now the bytes and the instructions are what counts.
//
// Idea: a block takes a strip of one slice, 512 bytes wide. Each of its warps walks down one band
// of the strip, 8 rows at a time, and the warps meet by atomicMin in shared memory.
//
//              lane 0       lane 1            lane 31
//   warp 0   [ 16 bytes ] [ 16 bytes ]  …  [ 16 bytes ]    Bands overlap by depth - 1 rows, so
//   warp 1   [          ] [          ]  …  [          ]    that each run lies wholly within one.
//    …
//
// A walk alternates between two modes:
// - It skims. A run of `depth` rows cannot avoid every depth-th row, so while those rows are dark
//   the others are never read. (Boyer-Moore string search skips for the same reason.)
// - Near a bright row it reads every row, and counts the length of the run in each column.
// Columns stay packed as they were loaded, four bytes to a word: see bright_bits.cuh.
//
// Limit: memory, its bandwidth in dark stretches and its latency around the surface.
#include "gpu/device/device_image.hpp"
#include "gpu/device/warp.cuh"
#include "gpu/filters/surface/bright_bits.cuh"

namespace ks::surface {
namespace {

constexpr int thread_words = widest_chunk;
using RowBits = ChunkBits<thread_words>;

template <class T>
constexpr int thread_columns = thread_words * word_samples<T>;

template <class T>
constexpr int warp_columns = warp_size * thread_columns<T>;

// A column's bits with all 8 rows set.
constexpr u32 all_rows = (1 << thread_rows) - 1;

// The rows that a warp looks at next: first, first + step, …
struct EightRows {
  int first;
  int step;
};

// ---- Which rows are bright in a column and in both its neighbours

// A word with all rows set in its columns from `first_column` on, and none in those before.
// The shift's count is clamped to 32, which gives 0 where the word has no such column.
template <class T>
__device__ u32 columns_from(int first_column) {
  return __funnelshift_lc(0, in_every_sample<T>(all_rows), first_column * sample_bits<T>);
}

// The bits of the thread's columns that lie beyond the image.
template <class T>
__device__ RowBits columns_outside(int x, int image_width) {
  RowBits outside;
#pragma unroll
  for (int w = 0; w < thread_words; ++w)
    outside.word[w] = columns_from<T>(max(image_width - x - w * word_samples<T>, 0));
  return outside;
}

// The bits of the column beside the strip, which only the first and the last lane need. A column
// that does not exist is no obstacle to a surface, so it counts as bright.
template <class T>
__device__ u32 halo_bits(Plane<const T> band, int x, EightRows rows, Wide<T> cut) {
  const int beside = threadIdx.x == 0 ? x - 1 : x + thread_columns<T>;
  const bool is_end_lane = threadIdx.x == 0 || threadIdx.x == warp_size - 1;
  if (!is_end_lane || beside < 0 || beside >= band.width) return all_rows;
  u32 bits = 0;
#pragma unroll
  for (int r = 0; r < thread_rows; ++r)
    bits |= u32{band(beside, min(rows.first + r * rows.step, band.height - 1)) >= cut} << r;
  return bits;
}

// Keeps the bits that are also set in the columns to the left and the right. The neighbours of a
// thread's outer columns come from the next lanes by shuffles, or from the halo.
template <class T>
__device__ RowBits and_neighbours(const RowBits& own, u32 halo) {
  u32 from_left = __shfl_up_sync(all_lanes, own.word[thread_words - 1], 1);
  u32 from_right = __shfl_down_sync(all_lanes, own.word[0], 1);
  if (threadIdx.x == 0) from_left = halo << (32 - sample_bits<T>);
  if (threadIdx.x == warp_size - 1) from_right = halo;
  RowBits all_three;
#pragma unroll
  for (int w = 0; w < thread_words; ++w) {
    const u32 before = w > 0 ? own.word[w - 1] : from_left;
    const u32 after = w + 1 < thread_words ? own.word[w + 1] : from_right;
    all_three.word[w] = own.word[w] & left_neighbours<T>(before, own.word[w]) &
                        right_neighbours<T>(own.word[w], after);
  }
  return all_three;
}

// Which of 8 rows are bright in the thread's columns and beside them. All lanes must make the call,
// so a lane beyond the image loads the first columns in place of its own.
template <class T>
__device__ RowBits bright_across(Plane<const T> band, int x, EightRows rows, Wide<T> cut,
                                 const RowBits& outside) {
  Pack<u32, thread_words> samples[thread_rows];
  load_rows(band, x < band.width ? x : 0, rows.first, samples, rows.step);
  const u32 halo = halo_bits(band, x, rows, cut);
  RowBits bright = bright_bits<T>(samples, cut);
#pragma unroll
  for (int w = 0; w < thread_words; ++w) bright.word[w] |= outside.word[w];
  return and_neighbours<T>(bright, halo);
}

// ---- Skimming

// How many of the 8 rows, from the first, are dark in every column that the warp still searches.
__device__ int leading_dark_rows(const RowBits& bright, const RowBits& searching) {
  u32 bits = 0;
#pragma unroll
  for (int w = 0; w < thread_words; ++w) bits |= bright.word[w] & searching.word[w];
  bits |= bits >> 16;  // folds the word's columns into its lowest byte
  bits |= bits >> 8;
  const u32 bright_rows = warp_reduce<BitwiseOr>(bits) & all_rows;
  return bright_rows == 0 ? thread_rows : __ffs(bright_rows) - 1;
}

// ---- Counting runs. A word of `runs` holds a run's length in the place of each column.

// The lengths after one more row: one longer in the columns that are bright in it, and 0 in the
// others. A column stops counting at `depth`, at most 32, so no sum carries into the next column.
template <class T>
__device__ u32 extend_runs(u32 runs, u32 bright, int row) {
  constexpr u32 ones = in_every_sample<T>(1);
  const u32 bright_columns = (bright >> row & ones) * 0xff;
  return (runs + ones) & bright_columns;
}

// The lowest bit of each column whose run has reached `depth`. Adding 128 - depth to a length sets
// its bit 7 exactly then, and the sum still fits in its byte.
template <class T>
__device__ u32 complete_runs(u32 runs, int depth) {
  return (runs + in_every_sample<T>(128 - depth)) >> 7 & in_every_sample<T>(1);
}

// Takes the columns of one word through rows top … top + row_count - 1. A column whose run is
// complete reports the run's first row to `first_rows`, and leaves `searching`.
template <class T>
__device__ void count_runs(u32 bright, int top, int row_count, int depth, u32& runs, u32& searching,
                           u32* first_rows) {
  if ((bright & searching) == 0) {
    runs = 0;
    return;
  }
#pragma unroll 1
  for (int r = 0; r < row_count; ++r) {
    runs = extend_runs<T>(runs, bright & searching, r);
    for (u32 hits = complete_runs<T>(runs, depth); hits != 0; hits = without_lowest_bit(hits)) {
      const int bit = __ffs(hits) - 1;
      atomicMin(first_rows + bit / sample_bits<T>, top + r - depth + 1);
      searching &= ~(all_rows << bit);
    }
  }
}

// ---- The walk

__device__ bool any_in_warp(const u32 (&words)[thread_words]) {
  return __any_sync(all_lanes, words[0] | words[1] | words[2] | words[3]);
}

// Reports the first run within rows top … band.height - 1 of each of the thread's columns. Votes
// choose the mode, so the lanes of a warp are always on the same rows.
template <class T>
__device__ void walk_down(Plane<const T> band, int x, int top, Wide<T> cut, int depth,
                          u32* first_rows) {
  const RowBits outside = columns_outside<T>(x, band.width);
  RowBits searching;  // all rows are set in the columns that have no surface yet
#pragma unroll
  for (int w = 0; w < thread_words; ++w)
    searching.word[w] = ~outside.word[w] & in_every_sample<T>(all_rows);
  u32 runs[thread_words] = {};

  // The step is `depth` while skimming, and 1 while counting.
  for (int step = depth; top + step <= band.height;) {
    const RowBits bright = bright_across(band, x, {top + step - 1, step}, cut, outside);
    if (step > 1) {
      // Every run that starts in the `depth` rows from `top` contains the last of them.
      const int dark_rows = leading_dark_rows(bright, searching);
      top += depth * dark_rows;
      if (dark_rows < thread_rows) step = 1;
    } else {
#pragma unroll
      for (int w = 0; w < thread_words; ++w) {
        count_runs<T>(bright.word[w], top, min(thread_rows, band.height - top), depth, runs[w],
                      searching.word[w], first_rows + w * word_samples<T>);
      }
      if (!any_in_warp(searching.word)) return;
      top += thread_rows;
      if (!any_in_warp(runs)) step = depth;
    }
  }
}

struct Bands {
  int first_row;
  int starts;  // rows of each band on which a run can start
  int depth;
};

// blockIdx.x is the slice, blockIdx.y the strip, threadIdx.y the band and threadIdx.x the lane.
template <class T>
__global__ void __launch_bounds__(1024)
    surface_stack(Slices<const T> slices, const Wide<T>* cuts, Bands bands, Plane<i32> rows) {
  __shared__ u32 first_rows[warp_columns<T>];  // read as unsigned, a gap is the largest row
  for (int c = thread_in_block(); c < warp_columns<T>; c += threads_in_block())
    first_rows[c] = static_cast<u32>(gap);
  const Wide<T> cut = cuts[blockIdx.x];
  __syncthreads();  // `first_rows` is reset before any band reports to it

  const int left = blockIdx.y * warp_columns<T>;
  const int top = bands.first_row + threadIdx.y * bands.starts;
  Plane<const T> band = slices[blockIdx.x];
  band.height = min(band.height, top + bands.starts + bands.depth - 1);
  if (can_be_reached<T>(cut)) {
    const int column = threadIdx.x * thread_columns<T>;
    walk_down(band, left + column, top, cut, bands.depth, first_rows + column);
  }
  __syncthreads();  // every band has reported before `first_rows` is copied out

  const int columns = min(warp_columns<T>, rows.width - left);
  for (int c = thread_in_block(); c < columns; c += threads_in_block())
    rows(left + c, blockIdx.x) = first_rows[c];
}

template <class T>
Image cut_per_slice(const StackJob& job) {
  Image cuts({sample_type_of<Wide<T>>, job.slice_count(), 1});
  for (int slice = 0; slice < job.slice_count(); ++slice) {
    cuts.plane<Wide<T>>()(slice, 0) = brightness_cut<T>(
        job.settings.is("threshold", "auto") ? job.thresholds[slice].otsu_without_zeros
                                             : job.settings.number("threshold"));
  }
  return cuts;
}

}  // namespace

Launch prepare_stack(const StackJob& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    const Search<T> search(job);
    const SharedDeviceImage cuts = on_device(*job.device, cut_per_slice<T>(job));
    const int warps = as_line(job.block).width / warp_size;
    const Bands bands{search.first_row, ceil_div(search.end_row - search.first_row, warps),
                      search.depth};
    const Grid grid{dim3(job.slice_count(), ceil_div(job.input.width, warp_columns<T>)),
                    dim3(warp_size, warps)};
    return owning(bind_kernel(*job.device, surface_stack<T>, grid, Slices<const T>{search.image},
                              cuts->view().as<const Wide<T>>().data, bands, job.output.as<i32>()),
                  cuts);
  });
}

}  // namespace ks::surface
