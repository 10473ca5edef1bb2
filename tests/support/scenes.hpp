#pragma once

#include <random>

#include "tests/support/fixtures.hpp"

// Scans whose surface is known.
namespace ks::test {

using Scenery = std::function<double(int x, int y)>;

constexpr double air = 20;
constexpr double tissue = 120;

inline SharedInput scan_of(Size size, const Scenery& sample_at, SampleType type = SampleType::u8) {
  Values samples;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) samples.push_back(sample_at(x, y));
  }
  return input_of(type, size.width, samples);
}

inline Scenery tissue_from(int row) {
  return [row](int, int y) { return y >= row ? tissue : air; };
}

// Adds seeded noise from 0 to 15.
inline Scenery speckled(const Scenery& scenery) {
  return [scenery, random = std::mt19937(1)](int x, int y) mutable {
    return scenery(x, y) + static_cast<double>(random() % 16);
  };
}

// Layers from rows 24 and 72, of which the lower is brighter.
inline double two_layers(int /*x*/, int y) {
  return y < 24 ? air : y < 56 ? 90 : y < 72 ? 50 : y < 96 ? 230 : 70;
}

}  // namespace ks::test
