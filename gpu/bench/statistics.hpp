#pragma once

#include <vector>

namespace ks {

constexpr int fewest_for_quartiles = 5;
constexpr double settled_spread = 0.02;

// Of timings, in microseconds.
struct Summary {
  double median = 0;
  double lower_quartile = 0;
  double upper_quartile = 0;
  int count = 0;

  // The distance between the quartiles, as a share of the median.
  [[nodiscard]] double spread() const { return (upper_quartile - lower_quartile) / median; }
  // More samples would not move the median.
  [[nodiscard]] bool is_settled() const { return count >= 15 && spread() < settled_spread; }
  // How far the median may be off, either way: half the distance between the quartiles, but at
  // least 1% of it, or 5% where there are too few samples to have quartiles.
  [[nodiscard]] double noise() const;
};

// Quantiles interpolate linearly between neighbouring samples.
Summary summarise(std::vector<double> samples);

// Whether the two medians, each give or take its noise, overlap.
bool are_tied(const Summary& a, const Summary& b);

}  // namespace ks
