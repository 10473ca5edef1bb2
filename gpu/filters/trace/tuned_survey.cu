// trace, stage 1: survey each slice (levels.hpp).
//
// Problem: the reference visits the cells, of 8 × 8 samples, one after the other.
//
// Idea: the two passes over all samples get a thread for each cell, with one load for each of its
// rows. The cells of a warp lie side by side, so the loads are coalesced.
//
//                  lane 0   lane 1       lane 31
//   rows 0 … 7    [ cell ] [ cell ]  …  [ cell ]    warp 0
//   rows 8 … 15   [ cell ] [ cell ]  …  [ cell ]    warp 1
//
// The rest looks at so little that one block does it for a slice, as the team of team.hpp:
//
//   trace_extremes → trace_survey_samples → trace_cells → trace_survey_cells
//
// Limit: memory bandwidth on a stack, and the latency of the team's steps on one slice.
#include "gpu/device/launch.cuh"
#include "gpu/device/warp.cuh"
#include "gpu/filters/trace/on_device.hpp"
#include "gpu/filters/trace/survey_cells.hpp"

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
      for (int x = left; x < min(left + cell_side, image.width); ++x) visit(image(x, y), x, y);
    }
    return;
  }
#pragma unroll
  for (int r = 0; r < cell_side; ++r) {
    const auto row = load_pack<cell_side>(&image(left, top + r));
#pragma unroll
    for (int c = 0; c < cell_side; ++c) visit(row.at[c], left + c, top + r);
  }
}

template <class T>
__global__ void trace_extremes(Slices<const T> slices, int skip, Scratch scratch) {
  // Integers are compared as they are, since converting each to a float is slow.
  using Number = std::conditional_t<std::is_floating_point_v<T>, float, int>;
  constexpr Number beyond = std::is_floating_point_v<T> ? largest_measurement : 1 << 16;
  Number lowest = beyond;
  Number highest = -beyond;
  for_own_cell(below(skip, slices[blockIdx.z]), [&](T sample, int, int) {
    lowest = min(lowest, is_measurement(sample) ? Number(sample) : beyond);
    highest = max(highest, is_measurement(sample) ? Number(sample) : -beyond);
  });
  // Inverting a sortable word reverses its order, so a maximum finds the lowest value too. Reducing
  // the warp first leaves one atomic in 32.
  const SortableExtremes own{warp_reduce<Maximum>(~to_sortable(lowest)),
                             warp_reduce<Maximum>(to_sortable(highest))};
  if (threadIdx.x != 0) return;
  atomicMax(&scratch.extremes[blockIdx.z].inverted_lowest, own.inverted_lowest);
  atomicMax(&scratch.extremes[blockIdx.z].highest, own.highest);
}

template <class T>
__global__ void trace_cells(Slices<const T> slices, int skip, Scratch scratch) {
  const Plane<const T> image = below(skip, slices[blockIdx.z]);
  const Plane<u16> cells = cells_of(scratch, blockIdx.z);
  if (!cells.contains(grid_x(), grid_y())) return;
  const Survey survey = scratch.survey(blockIdx.z);
  const Scale scale = survey.calibration->scale;
  u32 sum = 0;
  u32 present = 0;
  const auto add = [&](int level) {
    sum += level;
    present += min(level, 1);
  };
  // Most slices need neither test, and the whole block takes the same branch.
  if (scale.is_linear || survey.calibration->done.padding) {
    for_own_cell(image, [&](T sample, int x, int y) {
      add(survey.measured[x].has(y) ? scale.level_of(sample) : 0);
    });
  } else {
    for_own_cell(image, [&](T sample, int, int) { add(scale.level_of(sample)); });
  }
  const int samples = min(image.width - grid_x() * cell_side, cell_side) *
                      min(image.height - grid_y() * cell_side, cell_side);
  cells(grid_x(), grid_y()) = cell_level(sum, present, samples);
}

constexpr int team_warps = 32;
constexpr int team_threads = team_warps * warp_size;

// A Summary whose sum is kept as the sums of 16-bit halves, which a warp can add in 32 bits.
struct PartSummary {
  u32 count = 0;
  int least = highest_level;
  int most = 0;
  u32 low_sum = 0;  // a thread's own fits, since it has at most 2^14 cells
  u32 high_sum = 0;

  __device__ void add(int value) {
    if (value == nothing) return;
    *this = {count + 1, min(least, value), max(most, value), low_sum + value};
  }

  __device__ PartSummary of_warp() const {
    return {warp_reduce<Sum>(count), warp_reduce<Minimum>(least), warp_reduce<Maximum>(most),
            warp_reduce<Sum>(low_sum & 0xffff), warp_reduce<Sum>(high_sum + (low_sum >> 16))};
  }

  __device__ Summary whole() const { return {count, least, most, (u64{high_sum} << 16) + low_sum}; }
};

// The team of team.hpp, as a block of team_warps × warp_size threads.
struct WholeBlock {
  template <class Work>
  __device__ static void each(int count, Work work) {
    for (int i = thread_in_block(); i < count; i += team_threads) work(i);
    __syncthreads();  // all of this step is written before the next one reads it
  }

  template <class Work>
  __device__ static void each(int columns, int rows, Work work) {
    share_out(columns, rows, work);
    __syncthreads();  // likewise
  }

  // A reduction in three steps: each thread over its own items, each warp over its lanes, and then
  // each warp again over the results of all warps, so that every thread has the answer.
  template <class ValueAt>
  __device__ static Summary summarise(int columns, int rows, ValueAt value_at) {
    PartSummary own;
    share_out(columns, rows, [&](int column, int row) { own.add(value_at(column, row)); });
    own = own.of_warp();
    PartSummary* of_warps = dynamic_shared<PartSummary>();
    if (threadIdx.x == 0) of_warps[threadIdx.y] = own;
    __syncthreads();  // every warp's result is written before any is read
    const PartSummary all = of_warps[threadIdx.x].of_warp();
    __syncthreads();  // and all are read before the next reduction overwrites them
    return all.whole();
  }

  // A warp takes a row.
  template <class ValueAt, class Use>
  __device__ static void summarise_rows(int columns, int rows, ValueAt value_at, Use use) {
    for (int row = threadIdx.y; row < rows; row += team_warps) {
      PartSummary own;
      for (int column = threadIdx.x; column < columns; column += warp_size)
        own.add(value_at(column, row));
      own = own.of_warp();
      __syncwarp();  // the row's values are all read before `use` may change them
      if (threadIdx.x == 0) use(row, own.whole());
    }
    __syncthreads();  // all of this step is written before the next one reads it
  }

  __device__ static void count(u32& counter) { atomicAdd(&counter, 1); }
  __device__ static void raise(unsigned long long& most, unsigned long long value) {
    atomicMax(&most, value);
  }

 private:
  // A warp takes a row, unless there is only one.
  template <class Work>
  __device__ static void share_out(int columns, int rows, Work work) {
    const bool is_line = rows == 1;
    for (int row = is_line ? 0 : threadIdx.y; row < rows; row += team_warps) {
      for (int column = is_line ? thread_in_block() : threadIdx.x; column < columns;
           column += is_line ? team_threads : warp_size)
        work(column, row);
    }
  }
};

// In these two, blockIdx.x is the slice.
template <class T>
__global__ void __launch_bounds__(team_threads, 1)
    trace_survey_samples(Slices<const T> slices, Params params, Scratch scratch) {
  const SortableExtremes found = scratch.extremes[blockIdx.x];
  survey_samples(WholeBlock{}, below(params.skip, slices[blockIdx.x]),
                 {from_sortable(~found.inverted_lowest), from_sortable(found.highest)},
                 params.allowed, scratch.survey(blockIdx.x));
}

template <class T>
__global__ void __launch_bounds__(team_threads, 1)
    trace_survey_cells(Slices<const T> slices, Params params, Scratch scratch) {
  __shared__ Census census;
  const Plane<u16> cells = cells_of(scratch, blockIdx.x);
  survey_cells(WholeBlock{}, below(params.skip, slices[blockIdx.x]),
               {cells.data, cells.width, cells.height, cells.stride}, params.allowed,
               scratch.survey(blockIdx.x), census);
}

}  // namespace

void survey_slices(const Batch& batch) {
  const Device& device = *batch.device;
  const Plane<u8> tones = batch.scratch.tones.first;
  Grid per_cell = grid_over(ceil_div(tones.width, cell_side), ceil_div(tones.height, cell_side),
                            {warp_size, 4});
  per_cell.blocks.z = batch.count;
  const Grid per_slice{dim3(batch.count), dim3(warp_size, team_warps),
                       team_warps * sizeof(PartSummary)};
  device.fill(batch.scratch.extremes, 0, batch.count * sizeof(SortableExtremes));
  with_pixel_type(batch.first_slice.type, [&]<class T>(T) {
    const Slices<const T> slices{batch.first_slice.as<const T>()};
    launch(device, trace_extremes<T>, per_cell, slices, batch.params.skip, batch.scratch);
    launch(device, trace_survey_samples<T>, per_slice, slices, batch.params, batch.scratch);
    launch(device, trace_cells<T>, per_cell, slices, batch.params.skip, batch.scratch);
    launch(device, trace_survey_cells<T>, per_slice, slices, batch.params, batch.scratch);
  });
}

}  // namespace ks::trace
