#include "gpu/filters/sobel/tolerance.hpp"

#include "gpu/filters/sobel/sobel.hpp"

namespace ks::sobel {
namespace {

bool window_is_finite(Plane<const float> in, int x, int y) {
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      if (!std::isfinite(in.clamped(x + dx, y + dy))) return false;
    }
  }
  return true;
}

}  // namespace

bool tolerates(const Task& task, int x, int y, double sample) {
  if (task.output.type != SampleType::f32) return false;
  const Plane<const float> in = task.operand->plane<float>();
  const Params params(task.settings);
  const bool on_ring = x == 0 || y == 0 || x == in.width - 1 || y == in.height - 1;
  if (params.zero_border && on_ring) return false;
  if (!window_is_finite(in, x, y) && !std::isfinite(sample)) return true;

  const auto g = gradient<double>([&](int dx, int dy) { return in.clamped(x + dx, y + dy); });
  const double exact = params.l2 ? std::hypot(g.x, g.y) : std::abs(g.x) + std::abs(g.y);
  if (!std::isfinite(exact)) return false;
  const double slack = 1e-5 * task.input->extent.largest_magnitude();
  const auto shown = [&](double strength) -> double {
    return static_cast<float>(params.invert ? 1 - strength : strength);
  };
  if (exact - slack < params.threshold && sample == shown(0)) return true;
  const double weakest = std::max(exact - slack, params.threshold);
  const double strongest = exact + slack;
  return weakest <= strongest && sample >= std::min(shown(weakest), shown(strongest)) &&
         sample <= std::max(shown(weakest), shown(strongest));
}

}  // namespace ks::sobel
