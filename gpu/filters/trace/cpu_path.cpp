// From costs to the path. A lane is a row, and a core takes the columns of one half in turn.
#include "gpu/cpu/tiles.hpp"
#include "gpu/filters/trace/on_host.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/filters/trace/cpu_path.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ks::trace::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<u32> words;
constexpr int lanes = static_cast<int>(hn::MaxLanes(words));

// Returns the last totals, with `reach` unreachable rows at either end. Unless there is
// `on_column`, each column's costs become its moves. Long moves have a linear price, so the best of
// each four neighbours is found once and used six times.
std::vector<u32> take_paths(Plane<u8> columns, Sweep sweep, int smoothness,
                            const OnColumn& on_column, Progress& progress) {
  const bool keeps_moves = !on_column;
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
  for (int done = 0; done < sweep.count; ++done, std::swap(before, after)) {
    if (done % 64 == 0) progress.check();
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
    u8* column = columns.row(sweep.column(done));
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
      if (keeps_moves) hn::StoreU(hn::TruncateTo(narrow, move), narrow, column + y);
    }
    std::fill(after + height, after + end, unreachable);
    if (on_column) on_column(sweep.column(done), after);
  }
  return {before - reach, before + height + reach};
}

}  // namespace
}  // namespace ks::trace::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ks::trace {

HWY_EXPORT(take_paths);

void sweep_on_host(Plane<u8> costs, Sweep sweep, int smoothness, const OnColumn& on_column,
                   Progress& progress) {
  HWY_DYNAMIC_DISPATCH(take_paths)(costs, sweep, smoothness, on_column, progress);
}

std::vector<i32> find_path_on_host(Plane<u8> costs, int smoothness, Progress& progress) {
  const int width = costs.height;
  std::array<std::vector<u32>, 2> totals;
  for_each_tile({2, 1}, {1, 1}, progress, [&](const Tile& half) {
    totals[half.left] = HWY_DYNAMIC_DISPATCH(take_paths)(costs, half_of(width, half.left),
                                                         smoothness, {}, progress);
  });
  u64 meeting = ~u64{0};
  for (int y = 0; y < costs.width; ++y)
    meeting = std::min(meeting, meeting_at(&totals[0][reach], &totals[1][reach], y, smoothness));

  std::vector<i32> path(static_cast<std::size_t>(width));
  for (int half = 0; half < 2; ++half) {
    const Sweep sweep = half_of(width, half);
    for (int i = sweep.count - 1, y = end_of_half(meeting, half); i >= 0; --i) {
      path[sweep.column(i)] = y;
      y += rows_of_move(costs(y, sweep.column(i)));
    }
  }
  return path;
}

}  // namespace ks::trace
#endif
