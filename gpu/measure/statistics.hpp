#pragma once

#include <vector>

namespace ks {

// Of timings, in microseconds.
struct Summary {
  double median = 0;
  double lower_quartile = 0;
  double upper_quartile = 0;
  int count = 0;

  // The distance between the quartiles, as a share of the median.
  [[nodiscard]] double spread() const { return (upper_quartile - lower_quartile) / median; }
};

// Quantiles interpolate linearly between neighbouring samples.
Summary summarise(std::vector<double> samples);

}  // namespace ks
