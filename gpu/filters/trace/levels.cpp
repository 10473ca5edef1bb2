#include "gpu/filters/trace/levels.hpp"

namespace ks::trace {
namespace {

template <class T>
Census extremes_and_noise(Plane<const T> image, FloatScale scale, Plane<const u16> cells) {
  Census census{.lowest = highest_level};
  for (int row = 0; row < cells.height; ++row) {
    for (int column = 0; column < cells.width; ++column) {
      const int level = cells(column, row);
      if (level == 0) {
        ++census.missing;
        continue;
      }
      census.lowest = std::min(census.lowest, level);
      census.highest = std::max(census.highest, level);
      if (const int noise = noise_in_cell(image, scale, column, row); noise >= 0) {
        census.noise_sum += static_cast<u64>(noise);
        ++census.noise_count;
      }
    }
  }
  return census;
}

void count_column(Census& census, Plane<const u16> cells, int column) {
  int brightest = 0;
  for (int row = 1; row < cells.height; ++row) {
    if (cells(column, row) > cells(column, brightest)) brightest = row;
  }
  for (int row = 0; row < cells.height; ++row) {
    if (cells(column, row) == 0) continue;
    const int bin = census.bin_of(cells(column, row));
    ++census.all[bin];
    if (row < brightest) ++census.upper[bin];
  }
}

int otsu_split(const Census& census) {
  Share dark;
  Share bright = census.share(0, bin_count);
  u64 best = 0;
  for (int split = 0; split < bin_count; ++split) {
    best = std::max(best, split_key(split, dark, bright));
    const Share bin = census.share(split, split + 1);
    dark = {dark.count + bin.count, dark.sum + bin.sum};
    bright = {bright.count - bin.count, bright.sum - bin.sum};
  }
  return split_of(best);
}

}  // namespace

template <class T>
Levels calibrate(Plane<const T> image, FloatScale scale, Plane<const u16> cells) {
  Census census = extremes_and_noise(image, scale, cells);
  for (int column = 0; column < cells.width; ++column) count_column(census, cells, column);
  return levels_of(census, otsu_split(census));
}

template Levels calibrate(Plane<const u8>, FloatScale, Plane<const u16>);
template Levels calibrate(Plane<const u16>, FloatScale, Plane<const u16>);
template Levels calibrate(Plane<const float>, FloatScale, Plane<const u16>);

}  // namespace ks::trace
