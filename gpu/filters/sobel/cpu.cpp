// Rows go through the vector unit from eight unaligned loads, which the L1 cache serves. Integers
// are widened by splitting a vector into its even and odd pixels, which needs no shuffle. The first
// and last column, whose loads fall outside the image, are then done again one by one.
#include <algorithm>

#include "gpu/cpu/tiles.hpp"
#include "gpu/filters/sobel/sobel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "gpu/filters/sobel/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// Only after the two above.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace ks::sobel::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// floor(sqrt(x² + y²)) for the gradients of 8-bit samples, whose squares a float holds exactly.
template <class D, class V = hn::Vec<D>>
HWY_INLINE V root_of_small(D d, V x, V y) {
  const hn::RepartitionToWide<D> wide;
  const hn::RebindToFloat<decltype(wide)> real;
  const auto root = [&](auto wide_x, auto wide_y) HWY_ATTR {
    const auto real_x = hn::ConvertTo(real, wide_x);
    const auto real_y = hn::ConvertTo(real, wide_y);
    return hn::ConvertInRangeTo(wide,
                                hn::Sqrt(hn::MulAdd(real_x, real_x, hn::Mul(real_y, real_y))));
  };
  return hn::OrderedDemote2To(d, root(hn::PromoteLowerTo(wide, x), hn::PromoteLowerTo(wide, y)),
                              root(hn::PromoteUpperTo(wide, x), hn::PromoteUpperTo(wide, y)));
}

// The same for 16-bit samples. The integer nearest to a float's root is right or one too high, and
// its square tells which. The squares wrap around, but their difference is small and exact.
template <class D, class V = hn::Vec<D>>
HWY_INLINE V root_of_large(D /*d*/, V x, V y) {
  const hn::RebindToFloat<D> real;
  const auto real_x = hn::ConvertTo(real, x);
  const auto real_y = hn::ConvertTo(real, y);
  const V nearest = hn::NearestInt(hn::Sqrt(hn::MulAdd(real_x, real_x, hn::Mul(real_y, real_y))));
  const V excess = hn::Sub(hn::Add(hn::Mul(x, x), hn::Mul(y, y)), hn::Mul(nearest, nearest));
  return hn::Add(nearest, hn::BroadcastSignBit(excess));
}

// `at(dx, dy)` loads a vector of neighbours. Sums in the order of `gradient`.
template <bool L2, class D, class At>
HWY_INLINE hn::Vec<D> norm_of(D d, At at) {
  const auto weigh = [](auto before, auto middle, auto after) HWY_ATTR {
    return hn::Add(hn::Add(before, hn::Add(middle, middle)), after);
  };
  const auto across = [&](int dy) HWY_ATTR { return hn::Sub(at(1, dy), at(-1, dy)); };
  const auto down = [&](int dx) HWY_ATTR { return hn::Sub(at(dx, 1), at(dx, -1)); };
  const auto x = weigh(across(-1), across(0), across(1));
  const auto y = weigh(down(-1), down(0), down(1));
  if constexpr (!L2) {
    return hn::Add(hn::Abs(x), hn::Abs(y));
  } else if constexpr (hwy::IsFloat<hn::TFromD<D>>()) {
    return hn::Hypot(d, x, y);
  } else if constexpr (sizeof(hn::TFromD<D>) == 2) {
    return root_of_small(d, x, y);
  } else {
    return root_of_large(d, x, y);
  }
}

template <bool L2, class T>
HWY_INLINE auto strength_of(const T* above, const T* middle, const T* below) {
  const hn::ScalableTag<T> d;
  const auto load = [&](int dx, int dy) HWY_ATTR {
    return hn::LoadU(d, (dy < 0 ? above : dy > 0 ? below : middle) + dx);
  };
  if constexpr (std::is_floating_point_v<T>) {
    return norm_of<L2>(d, load);
  } else {
    constexpr int bits = 8 * sizeof(T);
    const hn::Repartition<hwy::MakeSigned<hwy::MakeWide<T>>, decltype(d)> wide;
    const auto most = hn::Set(wide, full_scale<T>);
    // The odd pixels' neighbours are the even pixels' neighbours one step to the right.
    const auto low_halves = [&](int dx, int dy)
                                HWY_ATTR { return hn::And(hn::BitCast(wide, load(dx, dy)), most); };
    const auto even = norm_of<L2>(wide, low_halves);
    const auto odd =
        norm_of<L2>(wide, [&](int dx, int dy) HWY_ATTR { return low_halves(dx + 1, dy); });
    return hn::BitCast(d, hn::Or(hn::Min(even, most), hn::ShiftLeft<bits>(hn::Min(odd, most))));
  }
}

template <bool L2, bool Finish, class T>
void filter_row(const Edges<T>& edges, int y, int left, int right) {
  const hn::ScalableTag<T> d;
  const int lanes = static_cast<int>(hn::Lanes(d));
  const T* above = edges.in.row(edges.in.clamp_y(y - 1));
  const T* middle = edges.in.row(y);
  const T* below = edges.in.row(edges.in.clamp_y(y + 1));
  T* out = edges.out.row(y);
  const auto cut = hn::Set(d, static_cast<T>(edges.cut));
  const bool invert = edges.params.invert;
  for (int x = left; x < right; x += lanes) {
    auto value = strength_of<L2>(above + x, middle + x, below + x);
    if constexpr (Finish) {
      value = hn::IfThenZeroElse(hn::Lt(value, cut), value);
      if (invert) value = hn::Sub(hn::Set(d, full_scale<T>), value);
    }
    if (x + lanes <= right) {
      hn::StoreU(value, d, out + x);
    } else {
      hn::StoreN(value, d, out + x, static_cast<std::size_t>(right - x));
    }
  }
}

template <class T>
void filter_tile(const Edges<T>& edges, const Tile& tile) {
  const auto row_filter = edges.params.l2           ? filter_row<true, true, T>
                          : edges.needs_finishing() ? filter_row<false, true, T>
                                                    : filter_row<false, false, T>;
  const bool cuts_everything = !std::is_floating_point_v<T> && edges.cut > full_scale<T>;
  for (int y = tile.top; y < tile.bottom; ++y) {
    T* out = edges.out.row(y);
    if (cuts_everything || (edges.params.zero_border && (y == 0 || y == edges.in.height - 1))) {
      std::fill(out + tile.left, out + tile.right, edges.finished(0, 0, y));
      continue;
    }
    row_filter(edges, y, tile.left, tile.right);
    for (const int x : {0, edges.in.width - 1}) {
      if (x < tile.left || x >= tile.right) continue;
      out[x] = edges.pixel(x, y, [&](int dx, int dy) { return edges.in.clamped(x + dx, y + dy); });
    }
  }
}

Launch prepare_for_target(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) -> Launch {
    return [edges = Edges<T>(job), block = job.block](Progress& progress) {
      for_each_tile({edges.in.width, edges.in.height}, block, progress,
                    [&](const Tile& tile) { filter_tile(edges, tile); });
    };
  });
}

}  // namespace
}  // namespace ks::sobel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ks::sobel {

HWY_EXPORT(prepare_for_target);

Launch prepare_cpu(const Job& job) {
  return HWY_DYNAMIC_DISPATCH(prepare_for_target)(job);
}

}  // namespace ks::sobel
#endif
