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
// Limit: instruction issue.
#include "gpu/device/launch.cuh"
#include "gpu/device/packed.cuh"
#include "gpu/filters/trace/on_device.hpp"

namespace ks::trace {
namespace {

constexpr int step_rows = 16;
constexpr int ahead_rows = end_clear_row - 1;  // how far below a row its window for glass reaches
constexpr int cost_threads = 64;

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
                                                 int& cover) {
  const auto tone = [&](int r) -> int { return byte_of(words[r + edge_rows], column); };
  int edge = 0;
#pragma unroll
  for (int r = 0; r < edge_rows; ++r) edge += edge_tone(tone(r)) - edge_tone(tone(-1 - r));
  Pack<u32, step_rows / 4> costs{};
#pragma unroll
  for (int r = 0; r < step_rows; ++r) {
    costs.at[r / 4] += static_cast<u32>(cost_of(edge, cover, glass[r])) << 8 * (r % 4);
    cover = cover_below(cover, tone(r), glass[r]);
    edge +=
        edge_tone(tone(r + edge_rows)) - 2 * edge_tone(tone(r)) + edge_tone(tone(r - edge_rows));
  }
  return costs;
}

// blockIdx.y is the slice.
__global__ void __launch_bounds__(cost_threads) trace_costs(Scratch scratch, bool avoids_glass) {
  const Plane<u8> tones = scratch.tones[blockIdx.y];
  const ToneGroups groups(tones);
  const int group = grid_x();
  if (group >= groups.words.width) return;

  int sums[step_rows + ahead_rows];  // nearby_sum of rows top, top + 1, …
#pragma unroll
  for (int r = 0; r < ahead_rows; ++r) sums[r] = groups.nearby_sum(group, r);
  int covers[group_columns] = {};
  for (int top = 0; top < tones.height; top += step_rows) {
    u32 words[step_rows + 2 * edge_rows];
#pragma unroll
    for (int r = 0; r < step_rows + 2 * edge_rows; ++r)
      words[r] = groups.word(group, top + r - edge_rows);
#pragma unroll
    for (int r = ahead_rows; r < step_rows + ahead_rows; ++r)
      sums[r] = groups.nearby_sum(group, top + r);
    int glass[step_rows];
#pragma unroll
    for (int r = 0; r < step_rows; ++r) glass[r] = avoids_glass ? glass_at(sums + r) : 0;
#pragma unroll
    for (int r = 0; r < ahead_rows; ++r) sums[r] = sums[r + step_rows];  // for the next step

#pragma unroll
    for (int c = 0; c < group_columns; ++c) {
      const auto costs = column_costs(words, c, glass, covers[c]);
      const int x = group * group_columns + c;
      if (x < tones.width)
        store_pack(reinterpret_cast<u32*>(&scratch.columns[blockIdx.y](top, x)), costs);
    }
  }
}

}  // namespace

void find_costs(const Batch& batch, bool avoids_glass) {
  const int groups = ceil_div(batch.scratch.tones.first.width, group_columns);
  launch(*batch.device, trace_costs, grid_over(groups, batch.count, {cost_threads, 1}),
         batch.scratch, avoids_glass);
}

}  // namespace ks::trace
