// A core takes a strip of columns and walks down it a tile at a time. Each lane counts how many
// bright rows it has seen in a row; the walk ends when every column of the strip has its surface.
#include <algorithm>
#include <bit>
#include <vector>

#include "gpu/cpu/tiles.hpp"
#include "gpu/filters/surface/surface.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/filters/surface/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace ks::surface::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Walks one vector of columns through some rows. Returns how many of them found their surface.
template <class T>
int walk_down(const Search<T>& search, const Tile& part, hwy::MakeUnsigned<T>* run_lengths) {
  const hn::ScalableTag<T> d;
  const hn::RebindToUnsigned<decltype(d)> counts;
  using Count = hwy::MakeUnsigned<T>;
  const int x = part.left;
  const auto lanes_before = [&](int column) {
    return hn::FirstN(d, static_cast<std::size_t>(std::max(column - x, 0)));
  };
  const auto has_no_left = lanes_before(1);
  const auto has_no_right = hn::Not(lanes_before(search.image.width - 1));
  const auto cut = hn::Set(d, static_cast<T>(search.cut));
  const auto depth = hn::Set(counts, static_cast<Count>(search.depth));

  // A lane that has reached `depth` stays there.
  auto run = hn::LoadU(counts, run_lengths);
  auto searching = hn::And(hn::Ne(run, depth), hn::RebindMask(counts, lanes_before(part.right)));
  int found = 0;
  for (int y = part.top; y < part.bottom && !hn::AllFalse(counts, searching); ++y) {
    const T* pixel = search.image.row(y) + x;
    const auto left = hn::Or(hn::Ge(hn::LoadU(d, pixel - 1), cut), has_no_left);
    const auto right = hn::Or(hn::Ge(hn::LoadU(d, pixel + 1), cut), has_no_right);
    const auto bright = hn::And(hn::Ge(hn::LoadU(d, pixel), cut), hn::And(left, right));
    run = hn::IfThenElseZero(hn::RebindMask(counts, bright), hn::Add(run, hn::Set(counts, 1)));
    const auto hits = hn::And(searching, hn::Eq(run, depth));
    if (hn::AllFalse(counts, hits)) continue;
    searching = hn::AndNot(hits, searching);
    for (u64 lanes = hn::BitsFromMask(counts, hits); lanes != 0; lanes &= lanes - 1, ++found) {
      search.rows[x + std::countr_zero(lanes)] = y - search.depth + 1;
    }
  }
  hn::StoreU(hn::IfThenElse(searching, run, depth), counts, run_lengths);
  return found;
}

template <class T>
void search_strip(const Search<T>& search, const Tile& strip, int tile_height) {
  std::fill(search.rows + strip.left, search.rows + strip.right, gap);
  if (!std::is_floating_point_v<T> && search.cut > full_scale<T>) return;

  const int lanes = static_cast<int>(hn::Lanes(hn::ScalableTag<T>()));
  std::vector<hwy::MakeUnsigned<T>> run_lengths(static_cast<std::size_t>(strip.width() + lanes));
  int missing = strip.width();
  for (int top = search.first_row; top < search.image.height && missing > 0; top += tile_height) {
    const int bottom = std::min(top + tile_height, search.image.height);
    for (int x = strip.left; x < strip.right; x += lanes) {
      missing -=
          walk_down(search, {x, top, strip.right, bottom}, run_lengths.data() + (x - strip.left));
    }
  }
}

Launch prepare_for_target(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) -> Launch {
    return [search = Search<T>(job), tile = job.block](Progress& progress) {
      for_each_tile({search.image.width, 1}, tile, progress,
                    [&](const Tile& strip) { search_strip(search, strip, tile.height); });
    };
  });
}

}  // namespace
}  // namespace ks::surface::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ks::surface {

HWY_EXPORT(prepare_for_target);

Launch prepare_cpu(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(prepare_for_target)(job);
}

}  // namespace ks::surface
#endif
