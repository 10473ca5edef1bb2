#pragma once

#include <cmath>

#include "gpu/filters/trace/trace.hpp"

// From samples to tones. Scanners differ in offset, gain and noise, so each slice is calibrated by
// the means of its cells, in which speckle has averaged out.
namespace ks::trace {

// Every sample becomes a level of 16 bits. Level 0 is a missing sample: an exact zero, which
// scanners use as padding, or a float that is no measurement.
constexpr int highest_level = 65535;
constexpr int lowest_float_level = 16384;
constexpr float largest_measurement = 1e30F;

KS_HOST_DEVICE inline bool is_measurement(float sample) {
  return sample != 0 && std::fabs(sample) < largest_measurement;
}

// Spreads the measurements of a float image over the levels.
struct FloatScale {
  float lowest = 0;
  float gain = 0;

  FloatScale() = default;
  KS_HOST_DEVICE FloatScale(float low, float high)
      : lowest(low), gain((highest_level - lowest_float_level) / std::max(high - low, 1e-30F)) {}
};

template <class T>
KS_HOST_DEVICE int level_of(T sample, FloatScale scale) {
  if constexpr (std::is_floating_point_v<T>) {
    if (!is_measurement(sample)) return 0;
    return lowest_float_level + static_cast<int>((sample - scale.lowest) * scale.gain);
  } else {
    return sample * (highest_level / full_scale<T>);
  }
}

constexpr int cell_side = 8;

// A cell that is nearly all missing is missing.
KS_HOST_DEVICE inline u16 cell_level(u32 sum, u32 present, u32 samples) {
  return static_cast<u16>(8 * present < samples ? 0 : sum / present);
}

// Noise is the mean difference between a cell's first sample and this one along its row. -1 if
// either is missing.
template <class T>
KS_HOST_DEVICE int noise_in_cell(Plane<const T> image, FloatScale scale, int column, int row) {
  const int first = level_of(image(column * cell_side, row * cell_side), scale);
  const int other =
      level_of(image.clamped(column * cell_side + cell_side / 2, row * cell_side), scale);
  return first == 0 || other == 0 ? -1 : std::abs(first - other);
}

constexpr int bin_count = 256;

// Some of a histogram's bins.
struct Share {
  u64 count = 0;
  u64 sum = 0;

  // In 256ths of a bin.
  [[nodiscard]] KS_HOST_DEVICE u64 mean() const { return (sum << 8) / count + 128; }
};

// What is counted over the cells of a slice. It has no constructor, to fit in shared memory.
struct Census {
  int lowest;
  int highest;
  u32 missing;
  u32 noise_count;
  unsigned long long noise_sum;
  std::array<u32, bin_count> all;
  // The cells above the brightest of their column: air, gel or vitreous, and some tissue.
  std::array<u32, bin_count> upper;

  [[nodiscard]] KS_HOST_DEVICE int bin_of(int level) const {
    return (level - lowest) * bin_count / (highest - lowest + 1);
  }
  [[nodiscard]] KS_HOST_DEVICE int level_at(u64 bin_256ths) const {
    return lowest + static_cast<int>(bin_256ths * static_cast<u64>(highest - lowest + 1) >> 16);
  }
  [[nodiscard]] KS_HOST_DEVICE Share share(int first_bin, int end_bin) const {
    Share part;
    for (int bin = first_bin; bin < end_bin; ++bin) {
      part.count += all[bin];
      part.sum += u64{all[bin]} * static_cast<u64>(bin);
    }
    return part;
  }
};

// Otsu's variance between the bins below `split` and the rest. The largest key is the best split,
// or the first of the best.
KS_HOST_DEVICE inline u64 split_key(int split, Share dark, Share bright) {
  u64 variance = 0;
  if (dark.count != 0 && bright.count != 0) {
    const u64 distance = bright.mean() - dark.mean();
    variance =
        (dark.count * bright.count * 64 / (dark.count + bright.count)) * (distance * distance >> 6);
  }
  return variance << 8 | static_cast<u64>(bin_count - 1 - split);
}

KS_HOST_DEVICE inline int split_of(u64 key) {
  return bin_count - 1 - static_cast<int>(key % bin_count);
}

constexpr int gain_bits = 20;

struct Levels {
  int background = 0;
  int span = 1;            // from background to tissue
  int gain = 0;            // tones per level
  int least_contrast = 0;  // of an edge that is no gap

  [[nodiscard]] KS_HOST_DEVICE int tone_of(int level) const {
    const int above = level == 0 ? 0 : bounded(level - background, -4 * span, 4 * span);
    return bounded(background_tone + ((above * gain + (1 << (gain_bits - 1))) >> gain_bits), 0,
                   255);
  }
};

// The lower quartile of the dark upper cells. The dark class as a whole would be too bright where
// it takes in dim tissue.
KS_HOST_DEVICE inline int upper_background(const Census& census, int split) {
  u32 count = 0;
  for (int bin = 0; bin < split; ++bin) count += census.upper[bin];
  if (count == 0) return highest_level;
  int bin = 0;
  for (u32 passed = census.upper[0]; 4 * passed < count;) passed += census.upper[++bin];
  return census.level_at(static_cast<u64>(bin) * 256 + 128);
}

KS_HOST_DEVICE inline Levels levels_of(const Census& census, int split) {
  const Share dark = census.share(0, split);
  const Share bright = census.share(split, bin_count);
  const int tissue = bright.count == 0 ? int{highest_level} : census.level_at(bright.mean());
  const int dim = dark.count == 0 ? tissue : census.level_at(dark.mean());
  const auto noise = static_cast<int>(census.noise_sum / std::max(census.noise_count, 1U));
  // Where nothing stands out from the noise, the missing samples are the background.
  const bool is_masked = census.missing != 0 && 2 * (tissue - dim) <= noise;

  Levels levels;
  levels.background = is_masked ? 0 : std::min(dim, upper_background(census, split));
  levels.span = std::max({tissue - levels.background, noise, 1});
  levels.gain = (tissue_contrast << gain_bits) / levels.span;
  // The path picks the best of the noise, so an edge must be well above that.
  levels.least_contrast =
      contrast_rows * tissue_contrast * std::max(levels.span, 3 * noise) / (12 * levels.span);
  return levels;
}

// On the host, from the levels of the image's cells.
template <class T>
Levels calibrate(Plane<const T> image, FloatScale scale, Plane<const u16> cells);

}  // namespace ks::trace
