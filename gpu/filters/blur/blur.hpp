#pragma once

#include <cmath>

#include "gpu/core/job.hpp"

// blur: a Gaussian out to 3σ, along each row and then down each column. Edge pixels repeat
// outwards. Each pass starts at 0 and adds its taps in order, by fused multiply-adds of floats, so
// every variant rounds alike.
namespace ks::blur {

constexpr int largest_radius = 48;

struct Gaussian {
  int radius;
  // For the offsets -radius … radius. They add up to exactly 1. For 8-bit samples they are
  // multiples of 2^-16, which makes a row's sum exact.
  float weights[2 * largest_radius + 1];
};

Gaussian gaussian_of(const Settings& settings, SampleType type);

// The nearest integer, or the float itself. All NaNs become the same one.
template <class T>
KS_HOST_DEVICE T rounded(float sum) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(sum) ? NAN : sum;
  } else {
    return static_cast<T>(rintf(sum));
  }
}

Prepare prepare_reference, prepare_cpu, prepare_separable, prepare_npp;

}  // namespace ks::blur
