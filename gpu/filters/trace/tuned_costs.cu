// trace, stage 3: each pixel's cost, from its edge, the tissue above and its likeness to glass.
//
// Problem: the reference reads each pixel's windows anew: 8 rows for its edge, and 23 for glass.
//
// Idea: cover depends on all the rows above, so a thread walks down a group of four columns, one
// word of tones wide. Its windows slide along in registers, 16 rows to a step.
//
//                  thread 0   thread 1
//   rows  0 … 15   [4 columns][4 columns] …    Neighbouring threads read neighbouring words, so
//   rows 16 … 31       ↓          ↓            the loads are coalesced.
//
// A column's 16 costs are stored side by side with one instruction. That transposes the slice, so
// that tuned_path.cu finds each column in consecutive bytes.
//
// A few slices have too few groups to fill the GPU, so the steps down a column are shared out too,
// with a thread each. Each finds what its rows do to the cover, and a scan over those gives the
// cover with which each starts.
//
// Limit: instruction issue.
#include "gpu/device/launch.cuh"
#include "gpu/device/packed.cuh"
#include "gpu/filters/trace/on_device.hpp"

namespace ks::trace {
namespace {

constexpr int step_rows = 16;
constexpr int ahead_rows = end_clear_row - 1;  // how far below a row its window for glass reaches
constexpr int most_steps_at_once = 64;
constexpr int fewest_groups = 4;  // of a block, which spreads one slice over many multiprocessors

// A slice's tones, a word for each group of columns. Edge groups and rows repeat outwards.
struct ToneGroups {
  Plane<const u32> words;

  __device__ explicit ToneGroups(Plane<u8> tones)
      : words{reinterpret_cast<const u32*>(tones.data), ceil_div(tones.width, group_columns),
              tones.height, tones.stride / group_columns} {}

  // A slice has at most 2^28 words, so an offset within it needs no 64-bit arithmetic.
  __device__ u32 word(int group, int y) const {
    return __ldg(words.data + static_cast<u32>(words.clamp_y(y) * words.stride + group));
  }

  // The sum of a row's tones in a group and those nearby. __dp4a is a dot product of four bytes,
  // and with four ones it adds up a word.
  __device__ int nearby_sum(int group, int y) const {
    u32 sum = 0;
#pragma unroll
    for (int offset = -nearby_groups; offset <= nearby_groups; ++offset)
      sum = __dp4a(word(words.clamp_x(group + offset), y), in_every_sample<u8>(1), sum);
    return static_cast<int>(sum);
  }
};

// The minimum or maximum of `Count` values. It is taken in fours, because the windows of other rows
// contain the same fours, and the compiler computes each of them once.
template <int Count, class Pick>
__device__ int extreme_of(const int* values, Pick pick) {
  static_assert(Count % 4 == 0);
  const auto of_four = [&](int i) {
    return pick(pick(values[i], values[i + 1]), pick(values[i + 2], values[i + 3]));
  };
  int extreme = of_four(0);
#pragma unroll
  for (int i = 4; i < Count; i += 4) extreme = pick(extreme, of_four(i));
  return extreme;
}

// `sums` starts at the row in question.
__device__ int glass_at(const int* sums) {
  return glass_likeness(extreme_of<line_rows>(sums, [](int a, int b) { return max(a, b); }),
                        extreme_of<end_clear_row - first_clear_row>(
                            sums + first_clear_row, [](int a, int b) { return min(a, b); }));
}

// The 16 costs of one of the group's columns, a byte each, and its cover below them. `words` also
// has `edge_rows` rows above the step and as many below. The edge is a running sum: one row enters
// its lower half, one passes from the lower half to the upper, and one leaves.
__device__ Pack<u32, step_rows / 4> column_costs(const u32 (&words)[step_rows + 2 * edge_rows],
                                                 int column, const int (&glass)[step_rows],
                                                 const int (&biases)[step_rows], int& cover) {
  const auto tone = [&](int r) -> int { return byte_of(words[r + edge_rows], column); };
  int edge = 0;
#pragma unroll
  for (int r = 0; r < edge_rows; ++r) edge += edge_tone(tone(r)) - edge_tone(tone(-1 - r));
  Pack<u32, step_rows / 4> costs{};
#pragma unroll
  for (int r = 0; r < step_rows; ++r) {
    costs.at[r / 4] += static_cast<u32>(cost_of(edge, cover, glass[r])) << 8 * (r % 4);
    cover = cover_below(cover, tone(r), biases[r]);
    edge +=
        edge_tone(tone(r + edge_rows)) - 2 * edge_tone(tone(r)) + edge_tone(tone(r - edge_rows));
  }
  return costs;
}

// Calls `step(top, words, glass, biases)` for each 16 rows from `first` to `end`, with what
// column_costs takes.
template <class Step>
__device__ void walk_down(const ToneGroups& groups, int group, int first, int end,
                          bool avoids_glass, int buried, Step step) {
  int sums[step_rows + ahead_rows];  // nearby_sum of rows top, top + 1, …
#pragma unroll
  for (int r = 0; r < ahead_rows; ++r) sums[r] = groups.nearby_sum(group, first + r);
  for (int top = first; top < end; top += step_rows) {
    u32 words[step_rows + 2 * edge_rows];
#pragma unroll
    for (int r = 0; r < step_rows + 2 * edge_rows; ++r) {
      words[r] = r < edge_rows && top == 0 ? in_every_sample<u8>(tone_above_frame)
                                           : groups.word(group, top + r - edge_rows);
    }
#pragma unroll
    for (int r = ahead_rows; r < step_rows + ahead_rows; ++r)
      sums[r] = groups.nearby_sum(group, top + r);
    int glass[step_rows];
    int biases[step_rows];
#pragma unroll
    for (int r = 0; r < step_rows; ++r) {
      glass[r] = avoids_glass ? glass_at(sums + r) : 0;
      biases[r] = cover_bias(glass[r], cover_for_depth(buried - top - r / cell_side * cell_side));
    }
#pragma unroll
    for (int r = 0; r < ahead_rows; ++r) sums[r] = sums[r + step_rows];  // for the next step
    step(top, words, glass, biases);
  }
}

// What some rows do to the cover above them. Each row adds to it and clamps it, and any number of
// such steps is again one: all their changes, clamped to what no cover and the fullest end as.
struct CoverEffect {
  int change = 0;
  int least = 0;
  int most = fullest_cover;

  __device__ void add_row(int tone, int bias) {
    *this = {change + cover_change(tone, bias), cover_below(least, tone, bias),
             cover_below(most, tone, bias)};
  }
  __device__ int applied_to(int cover) const { return bounded(cover + change, least, most); }
};

// The threads of a block take one step each, threadIdx.y steps down, and then the next so many.
class CoverScan {
 public:
  static std::size_t shared_bytes(int groups, int steps) {
    return groups * group_columns * steps * (sizeof(CoverEffect) + sizeof(int));
  }

  // The covers at the top of the thread's step. The whole block must make the call.
  __device__ void find(const CoverEffect (&own)[group_columns], int (&covers)[group_columns]) {
    const int columns = blockDim.x * group_columns;
    CoverEffect* __restrict__ effects = dynamic_shared<CoverEffect>();
    int* __restrict__ starts = reinterpret_cast<int*>(effects + columns * blockDim.y);
    const int place = threadIdx.y * columns + threadIdx.x;
#pragma unroll
    for (int c = 0; c < group_columns; ++c) effects[place + c * blockDim.x] = own[c];
    __syncthreads();  // every step's effect is written before the scan reads it
    if (threadIdx.y < group_columns) {
#pragma unroll 8
      for (int step = 0; step < blockDim.y; ++step) {
        starts[step * columns + thread_in_block()] = scanned_;
        scanned_ = effects[step * columns + thread_in_block()].applied_to(scanned_);
      }
    }
    __syncthreads();  // and the scan is done before its results are read
#pragma unroll
    for (int c = 0; c < group_columns; ++c) covers[c] = starts[place + c * blockDim.x];
  }

 private:
  int scanned_ = 0;  // the cover so far, in the one column that this thread scans
};

// blockIdx.y is the slice.
template <bool SharesSteps>
__global__ void __launch_bounds__(256) trace_costs(Scratch scratch, bool avoids_glass) {
  const Plane<u8> tones = scratch.tones[blockIdx.y];
  const ToneGroups groups(tones);
  const int group = groups.words.clamp_x(grid_x());
  const int buried = scratch.survey(blockIdx.y).buried[group * group_columns / cell_side];
  int covers[group_columns] = {};
  const auto store_costs = [&](int top, const auto& words, const auto& glass, const auto& biases) {
#pragma unroll
    for (int c = 0; c < group_columns; ++c) {
      const auto costs = column_costs(words, c, glass, biases, covers[c]);
      const int x = grid_x() * group_columns + c;
      if (x < tones.width && top < tones.height)
        store_pack(reinterpret_cast<u32*>(&scratch.columns[blockIdx.y](top, x)), costs);
    }
  };
  if constexpr (SharesSteps) {
    CoverScan scan;
    for (int first = 0; first < tones.height; first += blockDim.y * step_rows) {
      const int own_top = first + threadIdx.y * step_rows;
      walk_down(groups, group, own_top, own_top + 1, avoids_glass, buried,
                [&](int top, const auto& words, const auto& glass, const auto& biases) {
                  CoverEffect own[group_columns];
#pragma unroll
                  for (int i = 0; i < step_rows * group_columns; ++i) {
                    const int r = i / group_columns, c = i % group_columns;
                    own[c].add_row(byte_of(words[r + edge_rows], c), biases[r]);
                  }
                  scan.find(own, covers);
                  store_costs(top, words, glass, biases);
                });
    }
  } else if (group == grid_x()) {
    walk_down(groups, group, 0, tones.height, avoids_glass, buried, store_costs);
  }
}

}  // namespace

void find_costs(const Batch& batch) {
  const Plane<u8> tones = batch.scratch.tones.first;
  const int groups = ceil_div(tones.width, group_columns);
  // Sharing out the steps nearly doubles the work, so it pays only while most of the GPU would
  // idle.
  const int threads_to_fill = 128 * batch.device->properties().multiProcessorCount;
  const int wanted = std::min(threads_to_fill / (groups * batch.count), most_steps_at_once);
  if (wanted < 2) {
    launch(*batch.device, trace_costs<false>, {dim3(ceil_div(groups, 64), batch.count), dim3(64)},
           batch.scratch, batch.params.avoids_glass);
    return;
  }
  const int steps = ceil_div(tones.height, step_rows);
  // The scan takes a thread for each column.
  const int at_once = std::max(ceil_div(steps, ceil_div(steps, wanted)), group_columns);
  const int across = at_once < 8 ? warp_size : fewest_groups;
  const Grid grid{dim3(ceil_div(groups, across), batch.count), dim3(across, at_once),
                  CoverScan::shared_bytes(across, at_once)};
  launch(*batch.device, trace_costs<true>, grid, batch.scratch, batch.params.avoids_glass);
}

}  // namespace ks::trace
