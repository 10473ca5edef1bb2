#pragma once

#include <vector>

#include "gpu/core/sample_type.hpp"

namespace ks {

// One min-plus convolution, to be looked at: c[i] = min over j of a[j] + b[i + offset - j].
struct Convolution {
  std::vector<double> a, b, c;
  int offset = 0;
  SampleType type = SampleType::f32;  // in which the sums are rounded
  bool is_column = false;

  // The first j whose sum is the least for c[i].
  [[nodiscard]] int winner(int i) const;
};

}  // namespace ks
