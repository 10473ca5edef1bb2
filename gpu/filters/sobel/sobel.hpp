#pragma once

#include <cmath>

#include "gpu/core/brightness.hpp"
#include "gpu/core/job.hpp"

// sobel: gx and gy from the 3×3 masks, joined by the l1 or l2 norm (for integers, the exact root
// rounded down). Then, in order: integers are clamped to full scale, a zero border is set, values
// below the threshold become 0, and the result is inverted.
namespace ks::sobel {

struct Params {
  bool l2;
  bool zero_border;
  double threshold;
  bool invert;

  explicit Params(const Settings& settings)
      : l2(settings.is("norm", "l2")),
        zero_border(settings.is("border", "zero")),
        threshold(settings.number("threshold")),
        invert(settings.is("invert", "true")) {}
};

template <class Number>
struct Gradient {
  Number x, y;
};

// `at(dx, dy)` reads a neighbour. Differences come first, so that a flat area of huge floats gives
// 0 and not inf - inf.
template <class Number, class At>
KS_HOST_DEVICE Gradient<Number> gradient(At at) {
  const auto across = [&](int dy) { return Number(at(1, dy)) - Number(at(-1, dy)); };
  const auto down = [&](int dx) { return Number(at(dx, 1)) - Number(at(dx, -1)); };
  return {across(-1) + 2 * across(0) + across(1), down(-1) + 2 * down(0) + down(1)};
}

// The root of gx² + gy². For whole numbers it is exact, and rounded down.
template <class T>
KS_HOST_DEVICE Wide<T> length_of(Wide<T> gx, Wide<T> gy) {
  if constexpr (std::is_floating_point_v<T>) {
    return hypotf(gx, gy);
  } else {
    const auto x = static_cast<float>(gx);
    const auto y = static_cast<float>(gy);
    const int root = static_cast<int>(sqrtf(x * x + y * y));
    if (sizeof(T) == 1) return root;
    // Squares of 16-bit gradients are rounded, so their root may be off by one.
    const i64 square = i64{gx} * gx + i64{gy} * gy;
    const bool is_high = i64{root} * root > square;
    const bool is_low = i64{root + 1} * (root + 1) <= square;
    return root - static_cast<int>(is_high) + static_cast<int>(is_low);
  }
}

// A job as kernels and vector loops take it, and the steps after the gradient.
template <class T>
struct Edges {
  Plane<const T> in;
  Plane<T> out;
  Params params;
  Wide<T> cut;

  explicit Edges(const Job& job)
      : in(job.input.as<const T>()),
        out(job.output.as<T>()),
        params(job.settings),
        cut(brightness_cut<T>(params.threshold)) {}

  // Whether `finished` changes anything.
  [[nodiscard]] bool needs_finishing() const {
    return params.zero_border || params.invert || cut > 0;
  }

  template <bool L2>
  [[nodiscard]] KS_HOST_DEVICE static Wide<T> norm(Gradient<Wide<T>> g) {
    if constexpr (std::is_floating_point_v<T>) {
      return L2 ? length_of<T>(g.x, g.y) : fabsf(g.x) + fabsf(g.y);
    } else {
      return std::min(L2 ? length_of<T>(g.x, g.y) : abs(g.x) + abs(g.y), int{full_scale<T>});
    }
  }

  [[nodiscard]] KS_HOST_DEVICE T finished(Wide<T> strength, int x, int y) const {
    const bool on_ring = x == 0 || y == 0 || x == in.width - 1 || y == in.height - 1;
    if ((params.zero_border && on_ring) || strength < cut) strength = 0;
    return static_cast<T>(params.invert ? full_scale<T> - strength : strength);
  }

  [[nodiscard]] KS_HOST_DEVICE T result(Gradient<Wide<T>> g, int x, int y) const {
    return finished(params.l2 ? norm<true>(g) : norm<false>(g), x, y);
  }

  // The output at (x, y), given a way to read its neighbours.
  template <class At>
  [[nodiscard]] KS_HOST_DEVICE T pixel(int x, int y, At at) const {
    return result(gradient<Wide<T>>(at), x, y);
  }
};

Prepare prepare_reference, prepare_cpu;

}  // namespace ks::sobel
