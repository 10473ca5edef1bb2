#include "gpu/core/convolution.hpp"

#include <algorithm>

namespace ks {

int Convolution::winner(int i) const {
  const int index = i + offset;
  const auto sum = [&](int j) -> double {
    const double exact = a[j] + b[index - j];
    return type == SampleType::f32 ? static_cast<float>(exact) : exact;
  };
  int best = std::max(index - static_cast<int>(b.size()) + 1, 0);
  for (int j = best + 1; j <= std::min(index, static_cast<int>(a.size()) - 1); ++j) {
    if (sum(j) < sum(best)) best = j;
  }
  return best;
}

}  // namespace ks
