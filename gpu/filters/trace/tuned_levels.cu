// trace, stage 1: find each slice's levels of background and tissue (levels.hpp).
//
// Problem: the reference visits the cells, of 8 × 8 samples, one after the other.
//
// Idea: two kernels run, or three for floats.
// - trace_extremes, for floats only: their lowest and highest value, which set their scale.
// - trace_cells: a thread takes the mean of one cell, with one load for each row. The cells of a
//   warp lie side by side, so the loads are coalesced.
// - trace_census: the cells are so few that one block counts a slice's, into histograms in shared
//   memory. A thread for each bin then tries one split of Otsu's method.
//
//                  lane 0   lane 1       lane 31
//   rows 0 … 7    [ cell ] [ cell ]  …  [ cell ]    warp 0
//   rows 8 … 15   [ cell ] [ cell ]  …  [ cell ]    warp 1
//
// Limit: memory bandwidth, for one pass over the samples, or two for floats.
#include "gpu/device/launch.cuh"
#include "gpu/device/warp.cuh"
#include "gpu/filters/trace/on_device.hpp"

namespace ks::trace {
namespace {

// The cells' levels borrow the memory that the costs will take later.
__device__ Plane<u16> cells_of(const Scratch& scratch, int slice) {
  const int across = ceil_div(scratch.tones.first.width, cell_side);
  return {reinterpret_cast<u16*>(scratch.columns[slice].data), across,
          ceil_div(scratch.tones.first.height, cell_side), across};
}

// Visits the samples of the thread's cell, if it has one. Only cells that the image's edge cuts
// short are read sample by sample.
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
  // Inverting a sortable word reverses its order, so a maximum finds the lowest value too. Reducing
  // the warp first leaves one atomic in 32.
  const FloatExtremes own{warp_reduce<Maximum>(~to_sortable(lowest)),
                          warp_reduce<Maximum>(to_sortable(highest))};
  if (threadIdx.x != 0) return;
  FloatExtremes& all = scratch.calibrations[blockIdx.z].extremes;
  atomicMax(&all.inverted_lowest, own.inverted_lowest);
  atomicMax(&all.highest, own.highest);
}

template <class T>
__device__ FloatScale scale_in(const Calibration& calibration) {
  if constexpr (std::is_floating_point_v<T>) {
    return {from_sortable(~calibration.extremes.inverted_lowest),
            from_sortable(calibration.extremes.highest)};
  }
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

// The sum over the warp may not fit in 32 bits, but the sums of the values' 16-bit halves do.
__device__ u64 wide_warp_sum(u32 value) {
  return (u64{warp_reduce<Sum>(value >> 16)} << 16) + warp_reduce<Sum>(value & 0xffff);
}

// A reduction in three steps: each thread over its own cells, each warp over its lanes, and the
// warps by atomics in shared memory.
template <class T>
__device__ void count_extremes_and_noise(Census& census, Plane<const T> image, FloatScale scale,
                                         Plane<u16> cells) {
  u32 lowest = highest_level;
  u32 highest = 0;
  u32 missing = 0;
  u32 noise_count = 0;
  u32 noise_sum = 0;  // fits, since a thread has at most 2^14 cells
  for (int i = thread_in_block(); i < cells.width * cells.height; i += threads_in_block()) {
    const u32 level = cells.data[i];
    const int noise = noise_in_cell(image, scale, i % cells.width, i / cells.width);
    missing += level == 0;
    if (level == 0) continue;
    lowest = min(lowest, level);
    highest = max(highest, level);
    noise_count += noise >= 0;
    noise_sum += max(noise, 0);
  }
  lowest = warp_reduce<Minimum>(lowest);
  highest = warp_reduce<Maximum>(highest);
  missing = warp_reduce<Sum>(missing);
  noise_count = warp_reduce<Sum>(noise_count);
  const u64 noise = wide_warp_sum(noise_sum);
  if (threadIdx.x != 0) return;
  atomicMin(&census.lowest, lowest);
  atomicMax(&census.highest, highest);
  atomicAdd(&census.missing, missing);
  atomicAdd(&census.noise_count, noise_count);
  atomicAdd(&census.noise_sum, noise);
}

// The first row of a column's brightest cell, found by one warp. A key has the level in its high
// half and the row, counted backwards, in its low half, so one maximum finds both.
__device__ int brightest_row(Plane<u16> cells, int column) {
  u32 best = 0;
  for (int row = threadIdx.x; row < cells.height; row += warp_size)
    best = max(best, u32{cells(column, row)} << 16 | (0xffff - row));
  return 0xffff - (warp_reduce<Maximum>(best) & 0xffff);
}

// One warp adds a column of cells to both histograms.
__device__ void count_column(Census& census, Plane<u16> cells, int column) {
  const int brightest = brightest_row(cells, column);
  for (int row = threadIdx.x; row < cells.height; row += warp_size) {
    if (cells(column, row) == 0) continue;
    const int bin = census.bin_of(cells(column, row));
    atomicAdd(&census.all[bin], 1);
    if (row < brightest) atomicAdd(&census.upper[bin], 1);
  }
}

// blockIdx.x is the slice.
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
  __syncthreads();  // the census is reset before any warp adds to it

  Calibration& calibration = scratch.calibrations[blockIdx.x];
  const FloatScale scale = scale_in<T>(calibration);
  const Plane<u16> cells = cells_of(scratch, blockIdx.x);
  count_extremes_and_noise(census, below(skip, slices[blockIdx.x]), scale, cells);
  __syncthreads();  // the extremes are final before bin_of() places the bins by them
  for (int column = threadIdx.y; column < cells.width; column += census_warps)
    count_column(census, cells, column);
  __syncthreads();  // the histograms are complete before any split reads them
  if (thread < bin_count) {
    atomicMax(&best_split,
              split_key(thread, census.share(0, thread), census.share(thread, bin_count)));
  }
  __syncthreads();  // every split has been tried before thread 0 reads the best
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
