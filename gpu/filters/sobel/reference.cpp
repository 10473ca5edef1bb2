#include "gpu/cpu/reference.hpp"

#include "gpu/filters/sobel/sobel.hpp"

namespace ks::sobel {
namespace {

template <class T>
T edge_strength(Plane<const T> in, int x, int y, const Params& params) {
  using Number = std::conditional_t<std::is_floating_point_v<T>, T, i64>;
  const auto g = gradient<Number>([&](int dx, int dy) { return in.clamped(x + dx, y + dy); });
  Number value = std::abs(g.x) + std::abs(g.y);
  if constexpr (std::is_floating_point_v<T>) {
    if (params.l2) value = std::hypot(g.x, g.y);
  } else {
    // The sum is below 2^38, where a double's root never rounds up to the next integer.
    if (params.l2) value = static_cast<i64>(std::sqrt(static_cast<double>(g.x * g.x + g.y * g.y)));
    value = std::min<i64>(value, full_scale<T>);
  }
  const bool on_ring = x == 0 || y == 0 || x == in.width - 1 || y == in.height - 1;
  if (params.zero_border && on_ring) value = 0;
  if (static_cast<double>(value) < params.threshold) value = 0;
  return static_cast<T>(params.invert ? full_scale<T> - value : value);
}

}  // namespace

Launch prepare_reference(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    return pixel_by_pixel<T>(job.input, job.output,
                             [params = Params(job.settings)](Plane<const T> in, int x, int y) {
                               return edge_strength(in, x, y, params);
                             });
  });
}

}  // namespace ks::sobel
