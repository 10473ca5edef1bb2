#pragma once

#include <array>
#include <cmath>
#include <optional>

// Points and directions in a scanner's space.
namespace ks {

using Vector3 = std::array<double, 3>;

// The cosine of about 1°. Files round their directions, so a smaller angle counts as none.
constexpr double least_parallel_cosine = 0.9998;

inline double dot(const Vector3& a, const Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline double length_of(const Vector3& it) {
  return std::sqrt(dot(it, it));
}

// Of length 1. Nothing unless the two span a plane.
inline std::optional<Vector3> normal_of(const Vector3& a, const Vector3& b) {
  Vector3 normal{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
  const double length = length_of(normal);
  if (!std::isnormal(length)) return std::nullopt;
  for (double& part : normal) part /= length;
  return normal;
}

// The share of a step that leads straight from a slice to the next, rather than along it, as under
// a tilted gantry. It is 1 where the normal is unknown, or is wrong, since the step stays in the
// slice.
inline double upright_share(const std::optional<Vector3>& normal, const Vector3& step) {
  const double share = normal ? std::abs(dot(*normal, step)) / length_of(step) : 1;
  return share > 0.1 ? share : 1;
}

}  // namespace ks
