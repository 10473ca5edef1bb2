// From tones to the surface. For the costs a lane is a group of columns, and a core walks down a
// strip of them. For the path a lane is a row, and one core takes the columns in turn.
#include <vector>

#include "gpu/core/image.hpp"
#include "gpu/cpu/tiles.hpp"
#include "gpu/filters/trace/on_host.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/filters/trace/cpu.cpp"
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

Ints covers_below(Ints cover, Ints tone, Ints glass) {
  const Ints change = hn::Sub(bounded(tone, darkest_cover_tone, brightest_cover_tone),
                              hn::Add(all(neutral_cover_tone), hn::ShiftRight<3>(glass)));
  return bounded(hn::Add(cover, change), 0, fullest_cover);
}

// Four rows of a column's costs leave as one word, which turns the strip on its side.
void find_strip_costs(Plane<const u8> tones, int left, bool avoids_glass, Plane<u8> columns) {
  const auto load = [&](int y) { return hn::LoadU(bytes, tones.row(tones.clamp_y(y)) + left); };
  const auto load_clipped = [&](int y) {
    return hn::Clamp(load(y), hn::Set(bytes, darkest_edge_tone),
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

  GlassWindow window(tones, left);
  const Ints places = hn::Mul(hn::Iota(d, 0), all(group_columns * columns.stride));
  for (int y = 0; y < round_up(tones.height, 4); ++y) {
    const Ints glass = avoids_glass ? window.next(y) : all(0);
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
      covers[c] = covers_below(covers[c], column(here, c), glass);
      edges[c] = hn::Add(edges[c], hn::Sub(column(below, c), column(above, c)));
      if (y % 4 == 3)
        hn::ScatterOffset(costs[c], d, reinterpret_cast<i32*>(&columns(y - 3, left + c)), places);
    }
  }
}

// Turns each column's costs into its moves, and returns the row where the cheapest path ends. Long
// moves have a linear price, so the best of each four neighbours is found once and used six times.
int find_moves(Plane<u8> columns, int smoothness, Progress& progress) {
  constexpr int margin = 32;
  const int height = columns.width;
  const int end = round_up(height, lanes);
  const int stride = end + 3 * margin;
  std::vector<u32> memory(4 * static_cast<std::size_t>(stride), unreachable);
  const Plane<u32> lines{memory.data() + margin, height, 4, stride};
  u32* before = lines.row(0);
  u32* after = lines.row(1);
  u32* downwards = lines.row(2);  // the best of a row and the three below it
  u32* upwards = lines.row(3);    // the best of the same four, for a row that is below them
  std::fill_n(before, height, 0);

  const auto key = [smoothness](int rows) { return hn::Set(words, move_key(rows, smoothness)); };
  const auto at = [](const u32* line, int y) { return hn::LoadU(words, line + y); };
  const auto slope = hn::Sub(key(3), key(2));
  constexpr hn::Rebind<u8, decltype(words)> narrow;
  for (int x = 0; x < columns.height; ++x, std::swap(before, after)) {
    if (x % 64 == 0) progress.report(static_cast<double>(x) / columns.height);
    for (int y = -4; y < height; y += lanes) {
      auto down = at(before, y + 3);
      auto up = at(before, y);
      for (int i = 1; i < 4; ++i) {
        down = hn::Min(hn::Add(down, slope), at(before, y + 3 - i));
        up = hn::Min(hn::Add(up, slope), at(before, y + i));
      }
      hn::StoreU(down, words, downwards + y);
      hn::StoreU(up, words, upwards + y);
    }
    u8* column = columns.row(x);
    for (int y = 0; y < height; y += lanes) {
      auto best = hn::Min(at(before, y), hn::Min(hn::Add(at(before, y - 1), key(-1)),
                                                 hn::Add(at(before, y + 1), key(1))));
      HWY_UNROLL(6)
      for (int first = 2; first <= reach; first += 4) {
        const int rows = std::min(first, reach - 3);
        best = hn::Min(best, hn::Min(hn::Add(at(downwards, y + rows), key(rows)),
                                     hn::Add(at(upwards, y - rows - 3), key(-rows))));
      }
      const auto move = hn::And(best, hn::Set(words, move_mask));
      const auto cost = hn::PromoteTo(words, hn::LoadU(narrow, column + y));
      hn::StoreU(hn::Add(hn::Xor(best, move), hn::ShiftLeft<cost_shift + move_bits>(cost)), words,
                 after + y);
      hn::StoreU(hn::TruncateTo(narrow, move), narrow, column + y);
    }
    std::fill(after + height, after + end, unreachable);
  }
  return static_cast<int>(std::min_element(before, before + height) - before);
}

void trace_slice(const Job& job, const Params& params, Plane<u8> tones, Plane<u8> columns,
                 Progress& progress) {
  const int width = tones.width;
  const int across = ceil_div(width, cell_side);
  const Plane<u16> cells{reinterpret_cast<u16*>(columns.data), across,
                         ceil_div(tones.height, cell_side), across};
  constexpr int stages = 3;
  progress.enter_stage(0, stages);
  const Levels levels = find_tones_on_host(job.input, job.block, cells, tones, progress);
  const Plane<const u8> blurred{tones.data, width, tones.height, tones.stride};
  progress.enter_stage(1, stages);
  for_each_tile({width, 1}, {lanes * group_columns, 1}, progress, [&](const Tile& strip) {
    find_strip_costs(blurred, strip.left, params.avoids_glass, columns);
  });
  progress.enter_stage(2, stages);
  int y = find_moves(columns, params.smoothness, progress);
  progress.enter_stage(0, 1);

  i32* rows = job.output.as<i32>().data;
  std::vector<u8> sees(static_cast<std::size_t>(width));
  for (int x = width - 1; x >= 0; --x) {
    rows[x] = params.skip + y;
    sees[x] = sees_edge(blurred, x, y, levels.least_contrast) ? 1 : 0;
    y += rows_of_move(columns(y, x));
  }
  for (int x = 0; x < width; ++x) {
    if (!wins_vote(sees.data(), width, x)) rows[x] = gap;
  }
}

Launch prepare_for_target(const Job& job) {
  const Params params(job);
  const int width = job.input.width;
  const int height = job.input.height - params.skip;
  if (height == 0) {
    return [rows = job.output.as<i32>().data, width](Progress&) { std::fill_n(rows, width, gap); };
  }
  // An odd number of cache lines, so that the columns of a strip do not evict each other.
  const int column_stride = round_up(height, 64) | 64;
  const auto tone_memory = std::make_shared<Image>(
      Layout{SampleType::u8, round_up(width, group_columns) + 2 * tone_margin, height});
  const auto column_memory =
      std::make_shared<Image>(Layout{SampleType::u8, column_stride, round_up(width, widest_strip)});
  return [=](Progress& progress) {
    const Plane<u8> padded = tone_memory->plane<u8>();
    trace_slice(job, params, {padded.data + tone_margin, width, height, padded.stride},
                {column_memory->plane<u8>().data, height, width, column_stride}, progress);
  };
}

}  // namespace
}  // namespace ks::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ks::trace {

HWY_EXPORT(prepare_for_target);

Launch prepare_cpu(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(prepare_for_target)(job);
}

}  // namespace ks::trace
#endif
