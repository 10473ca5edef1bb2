#pragma once

#include <algorithm>
#include <cmath>

#include "gpu/core/sample_type.hpp"

namespace ks {

// The type in which a T is compared and summed.
template <class T>
using Wide = std::conditional_t<std::is_floating_point_v<T>, T, int>;

// The cut for which `sample >= cut` says the same as `sample >= threshold` does in double, so that
// no variant needs doubles. An integer cut is full_scale + 1 when nothing is bright.
template <class T>
Wide<T> brightness_cut(double threshold) {
  if constexpr (std::is_floating_point_v<T>) {
    const auto nearest = static_cast<T>(threshold);
    return nearest < threshold ? std::nextafter(nearest, std::numeric_limits<T>::infinity())
                               : nearest;
  } else {
    constexpr double above_all = full_scale<T> + 1.0;
    if (std::isnan(threshold)) return static_cast<int>(above_all);
    return static_cast<int>(std::clamp(std::ceil(threshold), 0.0, above_all));
  }
}

}  // namespace ks
