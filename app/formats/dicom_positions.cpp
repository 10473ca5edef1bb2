#include "app/formats/dicom_positions.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ks {

std::optional<SliceSteps> steps_between(const std::vector<SlicePosition>& positions) {
  if (positions.size() < 2) return std::nullopt;
  const auto distance = [](const SlicePosition& a, const SlicePosition& b) {
    return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
  };
  std::vector<double> steps(positions.size() - 1);
  std::transform(positions.begin() + 1, positions.end(), positions.begin(), steps.begin(),
                 distance);
  const double length = distance(positions.front(), positions.back());
  if (!(std::accumulate(steps.begin(), steps.end(), 0.0) <= 1.01 * length)) return std::nullopt;
  std::ranges::sort(steps);
  if (steps.front() == 0) return std::nullopt;
  // Positions are rounded as text, so the mean of even steps is more exact than any one of them.
  if (steps.back() < 1.5 * steps.front())
    return SliceSteps{length / static_cast<double>(steps.size())};
  return SliceSteps{steps[(steps.size() - 1) / 2], false};
}

std::size_t widest_coordinate(const std::vector<SlicePosition>& positions) {
  return std::ranges::max({std::size_t{0}, std::size_t{1}, std::size_t{2}}, {}, [&](std::size_t i) {
    const auto [least, greatest] =
        std::ranges::minmax(positions, {}, [i](const SlicePosition& it) { return it.at(i); });
    return greatest.at(i) - least.at(i);
  });
}

}  // namespace ks
