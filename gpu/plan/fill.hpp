#pragma once

#include <algorithm>
#include <cmath>

#include "gpu/core/job.hpp"

namespace ks {

template <class T>
T nearest_sample(double value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else {
    using Limits = std::numeric_limits<T>;
    return std::isnan(value) ? 0
                             : std::clamp<double>(std::round(value), Limits::min(), Limits::max());
  }
}

// Sets every sample, but not the rows' padding, to the nearest value that its type has.
Launch prepare_fill(const Device& device, const View& view, double value);

}  // namespace ks
