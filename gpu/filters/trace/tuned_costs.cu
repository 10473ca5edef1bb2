// Limited by instruction issue.
//
// Cover depends on all the rows above, so a thread walks down a group of columns, with its windows
// in registers. It takes 16 rows at a time and stores each column's costs as one word, which turns
// the slice on its side for the path.
#include "gpu/device/launch.cuh"
#include "gpu/filters/trace/on_device.hpp"

namespace ks::trace {
namespace {

constexpr int step_rows = 16;
constexpr int ahead_rows = end_clear_row - 1;
constexpr int cost_threads = 64;

// The extreme of `count` values, in fours, which the windows of other rows have in common.
template <int count, class Pick>
__device__ int extreme_of(const int* values, Pick pick) {
  static_assert(count % 4 == 0);
  const auto of_four = [&](int i) {
    return pick(pick(values[i], values[i + 1]), pick(values[i + 2], values[i + 3]));
  };
  int extreme = of_four(0);
#pragma unroll
  for (int i = 4; i < count; i += 4) extreme = pick(extreme, of_four(i));
  return extreme;
}

__device__ int glass_at(const int* sums) {
  return glass_likeness(extreme_of<line_rows>(sums, [](int a, int b) { return max(a, b); }),
                        extreme_of<end_clear_row - first_clear_row>(
                            sums + first_clear_row, [](int a, int b) { return min(a, b); }));
}

__global__ void __launch_bounds__(cost_threads) trace_costs(Scratch scratch, bool avoids_glass) {
  const Plane<u8> tones = scratch.tones[blockIdx.y];
  const Plane<const u32> groups{reinterpret_cast<const u32*>(tones.data),
                                ceil_div(tones.width, group_columns), tones.height,
                                tones.stride / group_columns};
  const int group = grid_x();
  if (group >= groups.width) return;
  // A slice has at most 2^28 words, so offsets within it need no wide arithmetic.
  const auto word_at = [&](int column, int y) {
    return __ldg(groups.data + static_cast<u32>(groups.clamp_y(y) * groups.stride + column));
  };
  const auto sum_at = [&](int y) {
    u32 sum = 0;
#pragma unroll
    for (int offset = -nearby_groups; offset <= nearby_groups; ++offset)
      sum = __dp4a(word_at(groups.clamp_x(group + offset), y), 0x01010101U, sum);
    return static_cast<int>(sum);
  };

  int sums[step_rows + ahead_rows];
#pragma unroll
  for (int r = 0; r < ahead_rows; ++r) sums[r] = sum_at(r);
  int covers[group_columns] = {};
  for (int top = 0; top < tones.height; top += step_rows) {
    u32 words[step_rows + 2 * edge_rows];
#pragma unroll
    for (int r = 0; r < step_rows + 2 * edge_rows; ++r)
      words[r] = word_at(group, top + r - edge_rows);
#pragma unroll
    for (int r = ahead_rows; r < step_rows + ahead_rows; ++r) sums[r] = sum_at(top + r);
    int glass[step_rows];
#pragma unroll
    for (int r = 0; r < step_rows; ++r) glass[r] = avoids_glass ? glass_at(sums + r) : 0;
#pragma unroll
    for (int r = 0; r < ahead_rows; ++r) sums[r] = sums[r + step_rows];

#pragma unroll
    for (int c = 0; c < group_columns; ++c) {
      const auto tone = [&](int r) -> int {
        return __byte_perm(words[r + edge_rows], 0, 0x4440 + c);
      };
      int edge = 0;
#pragma unroll
      for (int r = 0; r < edge_rows; ++r) edge += edge_tone(tone(r)) - edge_tone(tone(-1 - r));
      Pack<u32, step_rows / 4> costs{};
#pragma unroll
      for (int r = 0; r < step_rows; ++r) {
        costs.at[r / 4] += static_cast<u32>(cost_of(edge, covers[c], glass[r])) << 8 * (r % 4);
        covers[c] = cover_below(covers[c], tone(r), glass[r]);
        edge += edge_tone(tone(r + edge_rows)) - 2 * edge_tone(tone(r)) +
                edge_tone(tone(r - edge_rows));
      }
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
