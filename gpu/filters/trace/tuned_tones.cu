// Limited by instruction issue, mostly in turning samples into tones.
//
// A block turns a tile into tones, four to a word of shared memory. Along a row the blur is two
// dot products per pixel; down a column it works on two pixels per word.
#include "gpu/device/launch.cuh"
#include "gpu/filters/trace/on_device.hpp"

namespace ks::trace {
namespace {

constexpr int thread_rows = 16;
constexpr Block threads{warp_size, 4};
constexpr int tile_words = threads.width + 2;
constexpr int tile_rows = threads.height * thread_rows + 2 * blur_radius;
constexpr int fill_rounds = ceil_div(tile_words * tile_rows, threads.width* threads.height);

template <class T>
__device__ Pack<T, group_columns> load_group(Plane<const T> image, int left, int y) {
  const T* row = image.row(image.clamp_y(y));
  if (left >= 0 && left + group_columns <= image.width) return load_pack<group_columns>(row + left);
  Pack<T, group_columns> group;
#pragma unroll
  for (int c = 0; c < group_columns; ++c) group.at[c] = row[image.clamp_x(left + c)];
  return group;
}

// Columns 0 and 2 of the middle word, and columns 1 and 3.
__device__ uint2 blur_along_row(const u32* words) {
  const u32 left = words[0], middle = words[1], right = words[2];
  const u32 first = __dp4a(left, 0x04010000U, __dp4a(middle, 0x00010406U, 0U));
  const u32 second = __dp4a(left, 0x01000000U, __dp4a(middle, 0x01040604U, 0U));
  const u32 third = __dp4a(right, 0x00000001U, __dp4a(middle, 0x04060401U, 0U));
  const u32 fourth = __dp4a(right, 0x00000104U, __dp4a(middle, 0x06040100U, 0U));
  return {first + (third << 16), second + (fourth << 16)};
}

template <class T>
__global__ void __launch_bounds__(threads.width* threads.height)
    trace_tones(Slices<const T> slices, int skip, Scratch scratch) {
  __shared__ u32 tile[tile_rows][tile_words];
  __shared__ u8 byte_tones[256];
  const Plane<const T> image = below(skip, slices[blockIdx.z]);
  const Calibration calibration = scratch.calibrations[blockIdx.z];
  const auto computed_tone = [&](T sample) {
    return calibration.levels.tone_of(level_of(sample, calibration.scale));
  };
  if constexpr (sizeof(T) == 1) {
    for (int i = thread_in_block(); i < 256; i += threads_in_block())
      byte_tones[i] = computed_tone(i);
    __syncthreads();  // the table is complete
  }

  const int tile_left = (blockIdx.x * threads.width - 1) * group_columns;
  const int tile_top = blockIdx.y * threads.height * thread_rows - blur_radius;
#pragma unroll 6
  for (int round = 0; round < fill_rounds; ++round) {
    const unsigned i = round * threads.width * threads.height + thread_in_block();
    if (i >= tile_words * tile_rows) break;
    const int word = i % tile_words, row = i / tile_words;
    const auto group = load_group(image, tile_left + word * group_columns, tile_top + row);
    u32 tones = 0;
#pragma unroll
    for (int c = 0; c < group_columns; ++c) {
      if constexpr (sizeof(T) == 1) {
        tones += u32{byte_tones[group.at[c]]} << 8 * c;
      } else {
        tones += static_cast<u32>(computed_tone(group.at[c])) << 8 * c;
      }
    }
    tile[row][word] = tones;
  }
  __syncthreads();  // threads read their neighbours' tones

  const Plane<u8> out = scratch.tones[blockIdx.z];
  const int x = grid_x() * group_columns;
  const int top = grid_y() * thread_rows;
  if (!out.contains(x, top)) return;
  // Picks the high byte of each sum, and repeats the image's last column.
  const int inside = out.width - x;
  const u32 order = inside == 1 ? 0x1111 : inside == 2 ? 0x5551 : inside == 3 ? 0x3351 : 0x7351;
  uint2 rows[thread_rows + 2 * blur_radius];
#pragma unroll
  for (int r = 0; r < thread_rows + 2 * blur_radius; ++r)
    rows[r] = blur_along_row(&tile[threadIdx.y * thread_rows + r][threadIdx.x]);
#pragma unroll
  for (int r = 0; r < thread_rows; ++r) {
    const auto down = [&](u32 uint2::* half) {
      return rows[r].*half + rows[r + 4].*half + 4 * (rows[r + 1].*half + rows[r + 3].*half) +
             6 * (rows[r + 2].*half) + 0x00800080;
    };
    if (top + r < out.height) {
      *reinterpret_cast<u32*>(&out(x, top + r)) =
          __byte_perm(down(&uint2::x), down(&uint2::y), order);
    }
  }
}

}  // namespace

void find_tones(const Batch& batch) {
  const Plane<u8> tones = batch.scratch.tones.first;
  Grid grid =
      grid_over(ceil_div(tones.width, group_columns), ceil_div(tones.height, thread_rows), threads);
  grid.blocks.z = batch.count;
  with_pixel_type(batch.first_slice.type, [&]<class T>(T) {
    launch(*batch.device, trace_tones<T>, grid, Slices<const T>{batch.first_slice.as<const T>()},
           batch.skip, batch.scratch);
  });
}

}  // namespace ks::trace
