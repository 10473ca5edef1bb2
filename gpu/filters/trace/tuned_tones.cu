// trace, the end of stage 1, and stage 2: turn samples into tones, and blur them.
//
// Problem: the reference stores the tones, and then reads 25 of them to blur each pixel.
//
// Idea: a block turns a tile of samples into tones in shared memory, four to a word, and blurs them
// from there. The blur is separable, (1, 4, 6, 4, 1) each way. Along a row it is two dot products
// for each pixel; down a column it works on two pixels to a word.
//
//                   halo   lane 0     lane 1         lane 31   halo
//   2 halo rows
//   warp 0: 8 rows  [   ] [4 pixels] [4 pixels]  …  [4 pixels] [   ]
//    … 8 warps
//   2 halo rows
//
// Limit: instruction issue, mostly in turning samples into tones.
#include "gpu/device/launch.cuh"
#include "gpu/device/packed.cuh"
#include "gpu/filters/trace/on_device.hpp"

namespace ks::trace {
namespace {

constexpr int blurred_rows = 8;  // by each thread
constexpr Block tone_block{warp_size, 8};
constexpr int tone_threads = tone_block.width * tone_block.height;
constexpr int tile_words = tone_block.width + 2;
constexpr int tile_rows = tone_block.height * blurred_rows + 2 * blur_radius;

using ToneTile = u32[tile_rows][tile_words];

// Four samples from column `left` on: in one load, except at the image's edges.
template <class T>
__device__ Pack<T, group_columns> load_group(Plane<const T> image, int left, int y) {
  const T* row = image.row(image.clamp_y(y));
  if (left >= 0 && left + group_columns <= image.width) return load_pack<group_columns>(row + left);
  Pack<T, group_columns> group;
#pragma unroll
  for (int c = 0; c < group_columns; ++c) group.at[c] = row[image.clamp_x(left + c)];
  return group;
}

// The whole block fills its tile with `tone_of(sample, x, y)`, and may use it on return.
template <class T, class ToneOf>
__device__ void fill_with_tones(ToneTile& tile, Plane<const T> image, ToneOf tone_of) {
  constexpr int rounds = ceil_div(tile_words * tile_rows, tone_threads);
  const int left = (blockIdx.x * tone_block.width - 1) * group_columns;
  const int top = blockIdx.y * tone_block.height * blurred_rows - blur_radius;
#pragma unroll 5
  for (int round = 0; round < rounds; ++round) {
    const unsigned i = round * tone_threads + thread_in_block();
    if (i >= tile_words * tile_rows) break;
    const int word = i % tile_words, row = i / tile_words;
    const int x = left + word * group_columns;
    const auto group = load_group(image, x, top + row);
    u32 tones = 0;
#pragma unroll
    for (int c = 0; c < group_columns; ++c)
      tones += static_cast<u32>(tone_of(group.at[c], x + c, top + row)) << 8 * c;
    tile[row][word] = tones;
  }
  __syncthreads();  // the whole tile is written before any thread blurs its neighbours' tones
}

// The weighted sums of a word's four columns, 16 bits each. All the blur's weights add up to 256,
// so a sum of bytes fits, and plain 32-bit arithmetic carries nothing from one sum into the other.
struct ColumnSums {
  u32 even;  // columns 0 and 2
  u32 odd;   // columns 1 and 3
};

// sum + a × byte 0 + b × byte 1 + c × byte 2 + d × byte 3, in one instruction.
__device__ u32 add_weighted(u32 sum, u32 word, u32 a, u32 b, u32 c, u32 d) {
  return __dp4a(word, a | b << 8 | c << 16 | d << 24, sum);
}

// For the middle one of three words. A window of five bytes always lies in two of them.
__device__ ColumnSums blur_along_row(const u32* words) {
  const u32 left = words[0], middle = words[1], right = words[2];
  const u32 first = add_weighted(add_weighted(0, middle, 6, 4, 1, 0), left, 0, 0, 1, 4);
  const u32 second = add_weighted(add_weighted(0, middle, 4, 6, 4, 1), left, 0, 0, 0, 1);
  const u32 third = add_weighted(add_weighted(0, middle, 1, 4, 6, 4), right, 1, 0, 0, 0);
  const u32 fourth = add_weighted(add_weighted(0, middle, 0, 1, 4, 6), right, 4, 1, 0, 0);
  return {first + (third << 16), second + (fourth << 16)};
}

// For the middle one of five rows. With 128 added, a sum's high byte is the sum ÷ 256, rounded.
__device__ ColumnSums blur_down_column(const ColumnSums* rows) {
  const auto down = [&](u32 ColumnSums::* pair) {
    return rows[0].*pair + rows[4].*pair + 4 * (rows[1].*pair + rows[3].*pair) +
           6 * (rows[2].*pair) + in_every_sample<u16>(128);
  };
  return {down(&ColumnSums::even), down(&ColumnSums::odd)};
}

// For __byte_perm(even, odd, …): the high bytes of the four sums, in the order of their columns.
// Where the image ends within the word, its last column repeats, as tuned_costs.cu expects.
__device__ u32 high_bytes_order(int columns_inside) {
  return columns_inside == 1   ? byte_order(1, 1, 1, 1)
         : columns_inside == 2 ? byte_order(1, 5, 5, 5)
         : columns_inside == 3 ? byte_order(1, 5, 3, 3)
                               : byte_order(1, 5, 3, 7);
}

// blockIdx.z is the slice.
template <class T>
__global__ void __launch_bounds__(tone_threads)
    trace_tones(Slices<const T> slices, int skip, Scratch scratch) {
  __shared__ ToneTile tile;
  const Plane<const T> image = below(skip, slices[blockIdx.z]);
  const Survey survey = scratch.survey(blockIdx.z);
  const Calibration calibration = *survey.calibration;
  const int background = survey.backgrounds[0];
  const auto computed_tone = [&](T sample) {
    return calibration.tone_of(calibration.scale.level_of(sample), background);
  };
  // A byte has so few values that a look-up table is cheaper than the arithmetic.
  __shared__ u8 table[256];
  if constexpr (sizeof(T) == 1) {
    for (int i = thread_in_block(); i < 256; i += threads_in_block()) table[i] = computed_tone(i);
    __syncthreads();  // the whole table is written before any thread looks a tone up
  }
  const auto tone = [&](T sample) -> int {
    if constexpr (sizeof(T) == 1) {
      return table[sample];
    } else {
      return computed_tone(sample);
    }
  };
  const auto is_measured = [&](int x, int y) {
    return survey.measured[image.clamp_x(x)].has(image.clamp_y(y));
  };
  // In most slices, a sample's tone does not depend on its place.
  if (calibration.done.trend) {
    fill_with_tones(tile, image, [&](T sample, int x, int y) {
      return calibration.tone_of(is_measured(x, y) ? calibration.scale.level_of(sample) : 0,
                                 survey.backgrounds[image.clamp_y(y)]);
    });
  } else if (calibration.leaves_samples_out()) {
    fill_with_tones(tile, image, [&](T sample, int x, int y) {
      const int own = tone(sample);
      return is_measured(x, y) ? own : background_tone;
    });
  } else {
    fill_with_tones(tile, image, [&](T sample, int, int) { return tone(sample); });
  }

  const Plane<u8> out = scratch.tones[blockIdx.z];
  const int x = grid_x() * group_columns;
  const int top = grid_y() * blurred_rows;
  if (!out.contains(x, top)) return;
  const u32 order = high_bytes_order(out.width - x);
  ColumnSums rows[blurred_rows + 2 * blur_radius];
#pragma unroll
  for (int r = 0; r < blurred_rows + 2 * blur_radius; ++r)
    rows[r] = blur_along_row(&tile[threadIdx.y * blurred_rows + r][threadIdx.x]);
#pragma unroll
  for (int r = 0; r < blurred_rows; ++r) {
    if (top + r < out.height) {
      const ColumnSums sums = blur_down_column(rows + r);
      *reinterpret_cast<u32*>(&out(x, top + r)) = __byte_perm(sums.even, sums.odd, order);
    }
  }
}

}  // namespace

void find_tones(const Batch& batch) {
  const Plane<u8> tones = batch.scratch.tones.first;
  Grid grid = grid_over(ceil_div(tones.width, group_columns), ceil_div(tones.height, blurred_rows),
                        tone_block);
  grid.blocks.z = batch.count;
  with_pixel_type(batch.first_slice.type, [&]<class T>(T) {
    launch(*batch.device, trace_tones<T>, grid, Slices<const T>{batch.first_slice.as<const T>()},
           batch.params.skip, batch.scratch);
  });
}

}  // namespace ks::trace
