#include "ui/panels/reduction.hpp"

#include <algorithm>

#include "gpu/cpu/tiles.hpp"

namespace ks {
namespace {

template <class T>
T mean_of(Plane<const T> samples, int channels, int channel, const Tile& square) {
  float sum =
      std::is_integral_v<T> ? 0.5F * static_cast<float>(square.width() * square.height()) : 0;
  for (int y = square.top; y < square.bottom; ++y) {
    for (int x = square.left; x < square.right; ++x)
      sum += static_cast<float>(samples(x * channels + channel, y));
  }
  return static_cast<T>(sum / static_cast<float>(square.width() * square.height()));
}

}  // namespace

Image reduced_picture(const Image& image, int factor) {
  const Size size{ceil_div(image.width(), factor), ceil_div(image.height(), factor)};
  const int channels = image.channels();
  Image result({image.type(), size.width, size.height, channels});
  Progress progress;
  with_pixel_type(image.type(), [&]<class T>(T) {
    for_each_tile(size, {size.width, 1}, progress, [&](const Tile& line) {
      const Plane<T> out = result.plane<T>();
      const int top = line.top * factor;
      for (int left = 0; left < image.width(); left += factor) {
        const Tile square{left, top, std::min(left + factor, image.width()),
                          std::min(top + factor, image.height())};
        for (int c = 0; c < channels; ++c) {
          out(left / factor * channels + c, line.top) =
              mean_of(image.plane<T>(), channels, c, square);
        }
      }
    });
  });
  return result;
}

Image reduced_surface(const Image& rows, int factor) {
  Image result({SampleType::i32, ceil_div(rows.width(), factor), 1});
  for (int x = 0; x < rows.width(); ++x) {
    const i32 row = rows.plane<i32>()(x, 0);
    i32& highest = result.plane<i32>()(x / factor, 0);
    if (x % factor == 0) highest = -1;
    if (row >= 0 && (highest < 0 || row / factor < highest)) highest = row / factor;
  }
  return result;
}

}  // namespace ks
