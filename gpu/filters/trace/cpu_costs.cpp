// From tones to costs. A lane is a group of columns, and a core walks down a strip of them.
#include "gpu/cpu/tiles.hpp"
#include "gpu/filters/trace/on_host.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/filters/trace/cpu_costs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ks::trace::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<i32> d;
constexpr hn::ScalableTag<u32> words;
constexpr hn::ScalableTag<u8> bytes;
constexpr int lanes = static_cast<int>(hn::MaxLanes(d));
static_assert(lanes * group_columns <= widest_strip);
using Ints = hn::Vec<decltype(d)>;

Ints all(int value) {
  return hn::Set(d, value);
}

Ints bounded(Ints value, int least, int most) {
  return hn::Clamp(value, all(least), all(most));
}

Ints times_five(Ints value) {
  return hn::Add(value, hn::ShiftLeft<2>(value));
}

// The likeness to glass of a strip's groups, row after row.
class GlassWindow {
 public:
  GlassWindow(Plane<const u8> tones, int left) : tones_(tones), left_(left) {
    for (int y = 0; y < end_clear_row - 1; ++y) add_row(y);
  }

  Ints next(int y) {
    add_row(y + end_clear_row - 1);
    const i32* here = slot(y);
    const auto sum = [&](std::ptrdiff_t row) { return hn::LoadU(d, here + row * lanes); };
    Ints line = sum(0);
    for (int row = 1; row < line_rows; ++row) line = hn::Max(line, sum(row));
    Ints clear = sum(first_clear_row);
    for (int row = first_clear_row + 1; row < end_clear_row; ++row)
      clear = hn::Min(clear, sum(row));
    const Ints scatter = hn::Max(hn::Sub(clear, all(background_sum)), all(0));
    const Ints excess = hn::Sub(hn::Add(line, line), all(2 * background_sum + faintest_line));
    return bounded(hn::ShiftRight<2>(hn::Sub(excess, times_five(scatter))), 0, surest_glass);
  }

 private:
  static constexpr std::ptrdiff_t ring_rows = 32;

  i32* slot(int y) { return sums_.data() + y % ring_rows * lanes; }

  // Each row is stored twice, so that a window never wraps.
  void add_row(int y) {
    const u8* row = tones_.row(tones_.clamp_y(y)) + left_;
    Ints sum = all(0);
    for (int x = -tone_margin; x <= tone_margin; x += group_columns)
      sum = hn::Add(sum, hn::BitCast(d, hn::SumsOf4(hn::LoadU(bytes, row + x))));
    hn::StoreU(sum, d, slot(y));
    hn::StoreU(sum, d, slot(y) + ring_rows * lanes);
  }

  Plane<const u8> tones_;
  int left_;
  alignas(64) std::array<i32, 2 * ring_rows * lanes> sums_{};
};

Ints costs_of(Ints edge, Ints cover, Ints glass) {
  const Ints gain = hn::Add(edge, bounded(edge, 0, faint_edge));
  const Ints reward = hn::Sub(gain, hn::ShiftRight<8>(hn::Mul(hn::Max(gain, all(0)), glass)));
  const Ints burden =
      hn::ShiftRight<3>(times_five(hn::Max(hn::Sub(cover, all(free_cover)), all(0))));
  return bounded(hn::ShiftRight<cost_shift>(hn::Sub(hn::Add(burden, all(neutral_cost)), reward)), 0,
                 255);
}

Ints cover_biases(Ints glass, Ints rows_to_buried) {
  const Ints depth = hn::Sub(all(buried_rows), rows_to_buried);
  Ints bias = hn::IfThenElseZero(hn::Lt(depth, all(-haze_rows)), all(-dim_tones));
  bias = hn::IfThenElse(hn::Ge(depth, all(inside_rows)), all(dim_tones), bias);
  bias = hn::IfThenElse(hn::Ge(depth, all(buried_rows)), all(2 * fullest_cover), bias);
  return hn::Sub(bias, hn::Add(all(neutral_cover_tone), hn::ShiftRight<3>(glass)));
}

Ints covers_below(Ints cover, Ints tone, Ints bias) {
  const Ints change = hn::Add(bounded(tone, darkest_cover_tone, brightest_cover_tone), bias);
  return bounded(hn::Add(cover, change), 0, fullest_cover);
}

// Four rows of a column's costs leave as one word, which turns the strip on its side.
void find_strip_costs(Plane<const u8> tones, const Survey& survey, int left, bool avoids_glass,
                      Plane<u8> columns) {
  const auto load = [&](int y) { return hn::LoadU(bytes, tones.row(tones.clamp_y(y)) + left); };
  const auto load_clipped = [&](int y) {
    return y < 0 ? hn::Set(bytes, tone_above_frame)
                 : hn::Clamp(load(y), hn::Set(bytes, darkest_edge_tone),
                             hn::Set(bytes, brightest_edge_tone));
  };
  const auto column = [](auto row, int c) {
    return hn::And(hn::ShiftRightSame(hn::BitCast(d, row), 8 * c), all(255));
  };
  Ints edges[group_columns];
  Ints covers[group_columns];
  Ints costs[group_columns];
  for (int c = 0; c < group_columns; ++c) {
    edges[c] = covers[c] = costs[c] = all(0);
    for (int row = 0; row < edge_rows; ++row) {
      edges[c] = hn::Add(edges[c],
                         hn::Sub(column(load_clipped(row), c), column(load_clipped(-1 - row), c)));
    }
  }

  std::array<i32, lanes> first_buried{};
  for (int lane = 0; lane < lanes; ++lane)
    first_buried[lane] = survey.buried[(left + lane * group_columns) / cell_side];
  const Ints buried = hn::LoadU(d, first_buried.data());
  GlassWindow window(tones, left);
  const Ints places = hn::Mul(hn::Iota(d, 0), all(group_columns * columns.stride));
  for (int y = 0; y < round_up(tones.height, 4); ++y) {
    const Ints glass = avoids_glass ? window.next(y) : all(0);
    const Ints bias = cover_biases(glass, hn::Sub(buried, all(y)));
    const auto here = load(y);
    const auto middle = load_clipped(y);
    // Clipped tones are so close that their differences, with this offset, fit in bytes.
    constexpr int offset = brightest_edge_tone - darkest_edge_tone;
    const auto below =
        hn::Sub(hn::Add(load_clipped(y + edge_rows), hn::Set(bytes, offset)), middle);
    const auto above =
        hn::Sub(hn::Add(middle, hn::Set(bytes, offset)), load_clipped(y - edge_rows));
    HWY_UNROLL(4)
    for (int c = 0; c < group_columns; ++c) {
      costs[c] = hn::Or(hn::BitCast(d, hn::ShiftRight<8>(hn::BitCast(words, costs[c]))),
                        hn::ShiftLeft<24>(costs_of(edges[c], covers[c], glass)));
      covers[c] = covers_below(covers[c], column(here, c), bias);
      edges[c] = hn::Add(edges[c], hn::Sub(column(below, c), column(above, c)));
      if (y % 4 == 3)
        hn::ScatterOffset(costs[c], d, reinterpret_cast<i32*>(&columns(y - 3, left + c)), places);
    }
  }
}

void find_costs_for_target(const Params& params, HostSlice& slice, Progress& progress) {
  for_each_tile({slice.width, 1}, {lanes * group_columns, 1}, progress, [&](const Tile& strip) {
    find_strip_costs(slice.tones(), slice.survey.found(), strip.left, params.avoids_glass,
                     slice.columns());
  });
}

}  // namespace
}  // namespace ks::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ks::trace {

HWY_EXPORT(find_costs_for_target);

void find_costs_on_host(const Params& params, HostSlice& slice, Progress& progress) {
  HWY_DYNAMIC_DISPATCH(find_costs_for_target)(params, slice, progress);
}

}  // namespace ks::trace
#endif
