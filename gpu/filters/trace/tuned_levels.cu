// Limited by memory bandwidth: this is one pass over the samples, or two for floats.
//
// A thread takes the mean of a cell. The cells are so few that one block can count a slice's.
#include "gpu/device/launch.cuh"
#include "gpu/filters/trace/on_device.hpp"

namespace ks::trace {
namespace {

constexpr u32 sign_bit = 1U << 31;

__device__ u32 sortable(float value) {
  const u32 bits = __float_as_uint(value);
  return bits & sign_bit ? ~bits : bits | sign_bit;
}

__device__ float from_sortable(u32 word) {
  return __uint_as_float(word & sign_bit ? word ^ sign_bit : ~word);
}

__device__ FloatScale scale_of(FloatExtremes extremes) {
  return {from_sortable(~extremes.inverted_lowest), from_sortable(extremes.highest)};
}

__device__ u32 warp_max(u32 value) {
  for (int lanes = warp_size / 2; lanes > 0; lanes /= 2)
    value = max(value, __shfl_xor_sync(all_lanes, value, lanes));
  return value;
}

__device__ u32 warp_sum(u32 value) {
  for (int lanes = warp_size / 2; lanes > 0; lanes /= 2)
    value += __shfl_xor_sync(all_lanes, value, lanes);
  return value;
}

__device__ Plane<u16> cells_of(const Scratch& scratch, int slice) {
  const int across = ceil_div(scratch.tones.first.width, cell_side);
  return {reinterpret_cast<u16*>(scratch.columns[slice].data), across,
          ceil_div(scratch.tones.first.height, cell_side), across};
}

// Visits the samples of the thread's cell, if it has one.
template <class T, class Visit>
__device__ void for_own_cell(Plane<const T> image, Visit visit) {
  const int left = grid_x() * cell_side;
  const int top = grid_y() * cell_side;
  if (left >= image.width || top >= image.height) return;
  if (left + cell_side > image.width || top + cell_side > image.height) {
    for (int y = top; y < min(top + cell_side, image.height); ++y) {
      for (int x = left; x < min(left + cell_side, image.width); ++x) visit(image(x, y));
    }
    return;
  }
#pragma unroll
  for (int r = 0; r < cell_side; ++r) {
    const auto row = load_pack<cell_side>(&image(left, top + r));
#pragma unroll
    for (int c = 0; c < cell_side; ++c) visit(row.at[c]);
  }
}

__global__ void trace_extremes(Slices<const float> slices, int skip, Scratch scratch) {
  float lowest = largest_measurement;
  float highest = -largest_measurement;
  for_own_cell(below(skip, slices[blockIdx.z]), [&](float sample) {
    if (!is_measurement(sample)) return;
    lowest = fminf(lowest, sample);
    highest = fmaxf(highest, sample);
  });
  const FloatExtremes own{warp_max(~sortable(lowest)), warp_max(sortable(highest))};
  if (threadIdx.x != 0) return;
  FloatExtremes& all = scratch.calibrations[blockIdx.z].extremes;
  atomicMax(&all.inverted_lowest, own.inverted_lowest);
  atomicMax(&all.highest, own.highest);
}

template <class T>
__device__ FloatScale scale_in(const Calibration& calibration) {
  if constexpr (std::is_floating_point_v<T>) return scale_of(calibration.extremes);
  return {};
}

template <class T>
__global__ void trace_cells(Slices<const T> slices, int skip, Scratch scratch) {
  const Plane<const T> image = below(skip, slices[blockIdx.z]);
  const Plane<u16> cells = cells_of(scratch, blockIdx.z);
  if (!cells.contains(grid_x(), grid_y())) return;
  const FloatScale scale = scale_in<T>(scratch.calibrations[blockIdx.z]);
  u32 sum = 0;
  u32 present = 0;
  for_own_cell(image, [&](T sample) {
    const int level = level_of(sample, scale);
    sum += level;
    present += min(level, 1);
  });
  const int samples = min(image.width - grid_x() * cell_side, cell_side) *
                      min(image.height - grid_y() * cell_side, cell_side);
  cells(grid_x(), grid_y()) = cell_level(sum, present, samples);
}

constexpr int census_warps = 32;

template <class T>
__device__ void count_extremes_and_noise(Census& census, Plane<const T> image, FloatScale scale,
                                         Plane<u16> cells) {
  u32 darkness = 0;
  u32 highest = 0;
  u32 missing = 0;
  u32 noise_count = 0;
  u32 noise_sum = 0;  // a thread has at most 2^14 cells
  for (int i = thread_in_block(); i < cells.width * cells.height; i += threads_in_block()) {
    const u32 level = cells.data[i];
    const int noise = noise_in_cell(image, scale, i % cells.width, i / cells.width);
    missing += level == 0;
    if (level == 0) continue;
    darkness = max(darkness, highest_level - level);
    highest = max(highest, level);
    noise_count += noise >= 0;
    noise_sum += max(noise, 0);
  }
  darkness = warp_max(darkness);
  highest = warp_max(highest);
  missing = warp_sum(missing);
  noise_count = warp_sum(noise_count);
  const u64 noise = (u64{warp_sum(noise_sum >> 16)} << 16) + warp_sum(noise_sum & 0xffff);
  if (threadIdx.x != 0) return;
  atomicMin(&census.lowest, highest_level - darkness);
  atomicMax(&census.highest, highest);
  atomicAdd(&census.missing, missing);
  atomicAdd(&census.noise_count, noise_count);
  atomicAdd(&census.noise_sum, noise);
}

// By one warp.
__device__ void count_column(Census& census, Plane<u16> cells, int column) {
  u32 best = 0;
  for (int row = threadIdx.x; row < cells.height; row += warp_size)
    best = max(best, u32{cells(column, row)} << 16 | (0xffff - row));
  const int brightest = 0xffff - (warp_max(best) & 0xffff);
  for (int row = threadIdx.x; row < cells.height; row += warp_size) {
    if (cells(column, row) == 0) continue;
    const int bin = census.bin_of(cells(column, row));
    atomicAdd(&census.all[bin], 1);
    if (row < brightest) atomicAdd(&census.upper[bin], 1);
  }
}

template <class T>
__global__ void __launch_bounds__(warp_size* census_warps, 1)
    trace_census(Slices<const T> slices, int skip, Scratch scratch) {
  __shared__ Census census;
  __shared__ unsigned long long best_split;
  const int thread = thread_in_block();
  if (thread < bin_count) census.all[thread] = census.upper[thread] = 0;
  if (thread == 0) {
    census.lowest = highest_level;
    best_split = census.noise_sum = census.noise_count = census.missing = census.highest = 0;
  }
  __syncthreads();  // the census is empty

  Calibration& calibration = scratch.calibrations[blockIdx.x];
  const FloatScale scale = scale_in<T>(calibration);
  const Plane<u16> cells = cells_of(scratch, blockIdx.x);
  count_extremes_and_noise(census, below(skip, slices[blockIdx.x]), scale, cells);
  __syncthreads();  // the extremes, which place the bins, are known
  for (int column = threadIdx.y; column < cells.width; column += census_warps)
    count_column(census, cells, column);
  __syncthreads();  // the histograms are full
  if (thread < bin_count) {
    atomicMax(&best_split,
              split_key(thread, census.share(0, thread), census.share(thread, bin_count)));
  }
  __syncthreads();  // every split has been tried
  if (thread != 0) return;
  calibration.scale = scale;
  calibration.levels = levels_of(census, split_of(best_split));
}

}  // namespace

void find_levels(const Batch& batch) {
  const Device& device = *batch.device;
  const Plane<u8> tones = batch.scratch.tones.first;
  Grid per_cell = grid_over(ceil_div(tones.width, cell_side), ceil_div(tones.height, cell_side),
                            {warp_size, 8});
  per_cell.blocks.z = batch.count;
  with_pixel_type(batch.first_slice.type, [&]<class T>(T) {
    const Slices<const T> slices{batch.first_slice.as<const T>()};
    if constexpr (std::is_floating_point_v<T>) {
      device.fill(batch.scratch.calibrations, 0, batch.count * sizeof(Calibration));
      launch(device, trace_extremes, per_cell, slices, batch.skip, batch.scratch);
    }
    launch(device, trace_cells<T>, per_cell, slices, batch.skip, batch.scratch);
    launch(device, trace_census<T>, {dim3(batch.count), dim3(warp_size, census_warps)}, slices,
           batch.skip, batch.scratch);
  });
}

}  // namespace ks::trace
