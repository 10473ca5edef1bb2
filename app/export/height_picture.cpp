#include "app/export/height_picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace ks {
namespace {

using Colour = std::array<u8, 3>;

constexpr Colour gap_colour{255, 255, 255};

Colour viridis(double share) {
  // Every tenth of the map by Stéfan van der Walt and Nathaniel Smith (CC0).
  constexpr std::array<u32, 11> stops{0x440154, 0x482475, 0x414487, 0x355f8d, 0x2a788e, 0x21918c,
                                      0x22a884, 0x44bf70, 0x7ad151, 0xbddf26, 0xfde725};
  const double position = share * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  const auto channel = [&](int shift) {
    return static_cast<u8>(
        std::lround(std::lerp(stops[below] >> shift & 255, stops[below + 1] >> shift & 255,
                              position - static_cast<double>(below))));
  };
  return {channel(16), channel(8), channel(0)};
}

// Stretches the coarser axis, so that no column or slice is dropped.
Size picture_size(const Image& rows, const std::optional<Spacing>& spacing) {
  const double aspect = spacing && spacing->slice ? *spacing->slice / spacing->column : 1;
  const auto stretched = [](int side, double factor) {
    return std::max(side,
                    static_cast<int>(std::min(std::round(side * factor), 1.0 * largest_side)));
  };
  return {stretched(rows.width(), 1 / aspect), stretched(rows.height(), aspect)};
}

}  // namespace

Image height_picture(const Image& rows, const std::optional<Spacing>& spacing) {
  return height_picture(rows, surface_statistics(rows), picture_size(rows, spacing));
}

Image height_picture(const Image& rows, const SurfaceStatistics& range, Size size) {
  const double span = std::max(range.greatest - range.least, 1.0);
  std::vector<Colour> colours;  // of each row from the least on
  for (int step = 0; step <= span; ++step) colours.push_back(viridis(step / span));
  const auto nearest = [](int pixel, int pixels, int count) {
    return static_cast<int>((pixel + 0.5) * count / pixels);
  };
  Image picture({SampleType::u8, size.width, size.height, 3});
  for (int y = 0; y < size.height; ++y) {
    const i32* surface = rows.plane<i32>().row(nearest(y, size.height, rows.height()));
    u8* out = picture.plane<u8>().row(y);
    for (int x = 0; x < size.width; ++x) {
      const i32 row = surface[nearest(x, size.width, rows.width())];
      out = std::ranges::copy(
                row < 0 ? gap_colour : colours[static_cast<std::size_t>(row - range.least)], out)
                .out;
    }
  }
  return picture;
}

}  // namespace ks
