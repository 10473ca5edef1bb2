#include "gpu/bench/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace ks {

Summary summarise(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::ranges::sort(samples);
  const auto quantile = [&](double share) {
    const double position = share * static_cast<double>(samples.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    const std::size_t above = std::min(below + 1, samples.size() - 1);
    return std::lerp(samples[below], samples[above], position - static_cast<double>(below));
  };
  return {quantile(0.5), quantile(0.25), quantile(0.75), static_cast<int>(samples.size())};
}

double Summary::noise() const {
  return std::max((upper_quartile - lower_quartile) / 2,
                  median * (count < fewest_for_quartiles ? 0.05 : 0.01));
}

bool are_tied(const Summary& a, const Summary& b) {
  return std::abs(a.median - b.median) <= a.noise() + b.noise();
}

}  // namespace ks
