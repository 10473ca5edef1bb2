// erode, tuned: the whole filter in one launch, with the pixels in registers from load to store.
// (To dilate, read maximum for minimum.)
//
// Problem: a thread of `global` or `tile` reads its whole rectangle, 3969 samples for 63×63. And
// the threshold, the border and each pass of open or close take another trip through memory.
//
// Idea: a rectangle's minimum is separable, into a window down the columns and one along the rows.
// A warp takes a strip of a few rows, with 16 bytes of each for a lane, so its loads are coalesced.
// It slides the first window down as it loads, and the second across by shuffles (strip.cuh).
//
//             lane 0     lane 1         lane 30    lane 31
//   warp 0   [  halo  ][########]  …  [########][  halo  ]     2 to 8 rows
//   warp 1   [  halo  ][########]  …  [########][  halo  ]     #: the pixels that are stored
//    …
//
// Open and close leave the first pass's strips in shared memory, where the second pass reads them.
// The halo is then twice as wide, and the block's top and bottom rows are halo too.
//
// Two cases have kernels of their own: a plain 3×3 pass needs no loop and no halo lanes
// (tuned_3x3.cu), and a rectangle may be too wide for a warp (tuned_sliding.cu).
//
// Limit: memory bandwidth for small rectangles. For larger ones the L1 cache, through which all the
// rows of a window pass, and which also does the shuffles.
#include "gpu/device/device_image.hpp"
#include "gpu/filters/erode/strip.cuh"

namespace ks::erode {
namespace {

// What one launch does.
template <class T>
struct StripJob {
  Plane<const T> in;
  Plane<T> out;
  int radius_x, radius_y;
  bool zero_border;
  bool binarises;
  Wide<T> cut;
  bool has_second_pass;
  bool shares_groups;
  int halo_lanes;  // at each end of a warp
  int halo_rows;   // at the top and at the bottom of a block
};

// A lane's chunk of every input row, where row 0 is the top of its first window. Rows outside the
// image repeat the edge, which changes no minimum.
template <class T, class Pick>
struct InputColumn {
  const StripJob<T>& job;
  int x, top;

  __device__ Chunk operator[](int row) const {
    const int y = __vimin_s32_relu(top + row, job.in.height - 1);  // a clamp in one instruction
    return load_chunk<widest_chunk>(words_at(job.in, x, y));
  }

  // A minimum passes over NaN, which a threshold makes black, so floats meet the threshold first.
  __device__ Word<T, Pick> samples(u32 word) const {
    if (std::is_floating_point_v<T> && job.binarises)
      word = word_of(__uint_as_float(word) >= job.cut ? 1.0F : 0.0F);
    return Word<T, Pick>::from(word);
  }
};

// The same in the first pass's output, of which the block has rows first … last in shared memory.
template <class T, class Pick>
struct SharedColumn {
  const Chunk* of_lane;
  int top, first, last;

  __device__ Chunk operator[](int row) const {
    return of_lane[max(min(top + row, last), first) * warp_size];
  }
  __device__ Word<T, Pick> samples(u32 word) const { return Word<T, Pick>::from(word); }
};

// Toggling these bits reverses the order of samples, and so turns a minimum into a maximum.
template <class T>
constexpr u32 reversing_bits = std::is_floating_point_v<T> ? 0x80000000 : ~0U;

// The first pass's window down the columns. (x, y) is the lane's first pixel.
template <class T, class Pick, int Rows>
__device__ void load_strip(Strip<T, Pick, Rows>& strip, const StripJob<T>& job, int x, int y,
                           Chunk* group_minima) {
  // A lane beside the image loads the nearest chunk inside it.
  const int nearest_x = job.in.clamp_x(x) & -chunk_samples<T>;
  strip.slide_down(InputColumn<T, Pick>{job, nearest_x, y - job.radius_y}, 2 * job.radius_y,
                   group_minima);
  // A threshold keeps the order of integers, so it can wait until now, when fewer words are left.
  if constexpr (std::is_integral_v<T>) {
    if (!job.binarises) return;
    strip.change_each([&](Word<T, Pick> word, int, int) {
      return Word<T, Pick>::from(bright_samples<T>(word.bits(), job.cut));
    });
  }
}

// Counts what lies outside the image, between the two windows of a pass. `zero` is a word of zeros.
template <class T, class Pick, int Rows>
__device__ void apply_border(Strip<T, Pick, Rows>& strip, const StripJob<T>& job, int x, int y,
                             u32 zero) {
  using Samples = Word<T, Pick>;
  const auto reaches_outside = [&](int row) {
    return y + row < job.radius_y || y + row + job.radius_y >= job.in.height;
  };
  if (job.zero_border && (reaches_outside(0) || reaches_outside(Rows - 1))) {
    strip.change_each([&](Samples word, int row, int) {
      return reaches_outside(row) ? pick(word, Samples::from(zero)) : word;
    });
  }
  if (x < 0 || x + chunk_samples<T> > job.in.width) {
    const auto outside = Samples::from(job.zero_border ? zero : word_of(Pick::template neutral<T>));
    const int inside = x < 0 ? 0 : job.in.width - x;
    strip.change_each([&](Samples word, int, int w) {
      return blend(Samples::from(first_samples<T>(inside - w * word_samples<T>)), word, outside);
    });
  }
}

// Shared memory holds the first pass's output, if there is a second, and then the groups' minima.
template <class T, class Pick, int Rows, bool IsTwice3x3 = false>
__global__ void __launch_bounds__(256, IsTwice3x3 ? 4 : 2) erode_tuned(StripJob<T> job) {
  // In the commonest open or close, loops and branches would take longer than the minima. With
  // these values as constants, the compiler removes them.
  if constexpr (IsTwice3x3) {
    job.radius_x = job.radius_y = job.halo_lanes = job.halo_rows = 1;
    job.has_second_pass = true;
    job.shares_groups = false;
  }
  const int lane = threadIdx.x % warp_size;
  const int block_rows = threads_in_block() / warp_size * Rows;
  const int block_top = blockIdx.y * (block_rows - 2 * job.halo_rows) - job.halo_rows;
  const int first_row = thread_in_block() / warp_size * Rows;  // within the block
  const int x =
      (blockIdx.x * (warp_size - 2 * job.halo_lanes) + lane - job.halo_lanes) * chunk_samples<T>;
  const int y = block_top + first_row;
  Chunk* between = dynamic_shared<Chunk>();
  Chunk* group_minima = between + (job.has_second_pass ? block_rows * warp_size : 0);

  Strip<T, Pick, Rows> strip;
  load_strip(strip, job, x, y, job.shares_groups ? group_minima : nullptr);
  // The second pass is the same code, on samples whose order is reversed.
  Chunk results[Rows];
#pragma unroll(IsTwice3x3 ? 2 : 1)
  for (int pass = 0; pass < 2; ++pass) {
    apply_border(strip, job, x, y, pass == 0 ? 0 : reversing_bits<T>);
    strip.slide_across(job.radius_x);
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      results[r] = strip.packed(strip.at[r]);
#pragma unroll
      for (u32& word : results[r].at) word ^= job.has_second_pass ? reversing_bits<T> : 0;
    }
    if (!job.has_second_pass || pass == 1) break;
#pragma unroll
    for (int r = 0; r < Rows; ++r) between[(first_row + r) * warp_size + lane] = results[r];
    __syncthreads();  // every strip is written before the warps above and below it read it
    strip.slide_down(
        SharedColumn<T, Pick>{between + lane, first_row - job.radius_y, max(-block_top, 0),
                              min(block_rows, job.in.height - block_top) - 1},
        2 * job.radius_y);
  }

  if (lane < job.halo_lanes || lane >= warp_size - job.halo_lanes || x >= job.in.width) return;
  const int end_row = min(block_rows - job.halo_rows, job.in.height - block_top);
#pragma unroll
  for (int r = 0; r < Rows; ++r) {
    if (first_row + r >= job.halo_rows && first_row + r < end_row)
      store_pack(words_at(job.out, x, y + r), results[r]);
  }
}

int halo_lanes_for(const Layout& image, int radius) {
  return ceil_div<int>(radius * size_of(image.type), sizeof(Chunk));
}

// Taller strips load fewer rows twice, and lower ones give a small image more warps. slide_down
// needs a window that is about as tall as the strip, and is quickest when it is no taller.
int strip_rows_for(const Job& job, const Params& params) {
  const auto fills_device = [&](int rows) {
    return gives_warps(*job.device, job.input.bytes() / sizeof(Chunk) / rows, 10);
  };
  const int radius = params.radius_y;
  if (radius >= (fills_device(8) ? 3 : 12)) return 8;
  if (radius == 2 && fills_device(6)) return 6;
  return radius >= (fills_device(4) || params.passes.size() > 1 ? 1 : 3) ? 4 : 2;
}

Launch bind_strips(const Pass& pass, const Params& params, int rows, bool has_second_pass) {
  const int halo_lanes = halo_lanes_for(pass.in, (has_second_pass ? 2 : 1) * pass.radius_x);
  const int halo_rows = has_second_pass ? pass.radius_y : 0;
  const int warps = pass.block.width * pass.block.height / warp_size;
  const int groups = common_groups(2 * pass.radius_y, rows);
  const bool shares_groups = rows == most_strip_rows && groups >= 3;
  const int shared_rows =
      (has_second_pass ? warps * rows : 0) + (shares_groups ? groups + warps - 1 : 0);
  const int chunks = ceil_div<int>(pass.in.row_bytes(), sizeof(Chunk));
  const Grid grid{dim3(ceil_div(chunks, warp_size - 2 * halo_lanes),
                       ceil_div(pass.in.height, warps * rows - 2 * halo_rows)),
                  dim3(pass.block.width, pass.block.height),
                  shared_rows * warp_size * sizeof(Chunk)};
  const bool is_twice_3x3 = has_second_pass && params.is_3x3() && rows == 4;
  return with_types(pass, [&]<class T, class Pick>(T, Pick) {
    const auto kernel = is_twice_3x3 ? erode_tuned<T, Pick, 4, true>
                        : rows == 8  ? erode_tuned<T, Pick, 8>
                        : rows == 6  ? erode_tuned<T, Pick, 6>
                        : rows == 4  ? erode_tuned<T, Pick, 4>
                                     : erode_tuned<T, Pick, 2>;
    return bind_kernel(*pass.device, kernel, grid,
                       StripJob<T>{pass.in.as<const T>(), pass.out.as<T>(), pass.radius_x,
                                   pass.radius_y, params.zero_border, params.threshold.has_value(),
                                   brightness_cut<T>(params.threshold.value_or(0)), has_second_pass,
                                   shares_groups, halo_lanes, halo_rows});
  });
}

}  // namespace

Launch prepare_tuned(const Job& job) {
  Params params(job.settings);
  if (params.is_3x3() && params.step_count() == 1 && !params.zero_border)
    return compose_on_device(job, tuned_3x3_pass);
  if (halo_lanes_for(job.input, params.radius_x) > 12)
    return compose_on_device(job, tuned_sliding_pass);

  const int rows = strip_rows_for(job, params);
  // Two passes share a launch unless their halo would be about half of a block.
  const int block_rows = job.block.width * job.block.height / warp_size * rows;
  const bool has_two_passes = params.passes.size() == 2;
  const bool fuses = has_two_passes && 5 * params.radius_y <= block_rows &&
                     halo_lanes_for(job.input, 2 * params.radius_x) <= 6;
  const auto bind = [&](const View& in, const View& out, Extreme extreme) {
    const Pass pass{in, out, extreme, params.radius_x, params.radius_y, job.block, job.device};
    return bind_strips(pass, params, rows, fuses);
  };
  if (fuses || !has_two_passes) return bind(job.input, job.output, params.passes[0]);
  return with_scratch(job.device, job.input, [&](const View& between) {
    const Launch first = bind(job.input, between, params.passes[0]);
    params.threshold.reset();
    return in_sequence({first, bind(between, job.output, params.passes[1])});
  });
}

}  // namespace ks::erode
