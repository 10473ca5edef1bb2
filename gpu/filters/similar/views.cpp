#include "gpu/filters/similar/views.hpp"

#include "gpu/cpu/tiles.hpp"
#include "gpu/filters/similar/similar.hpp"

namespace ks::similar {
namespace {

// Calls visit(x, y, the pixel's matches) on all cores.
template <class Visit>
void for_each_pixel(const Image& matches, Progress& progress, Visit visit) {
  const int k = matches.channels() / 2;
  const Plane<const Offset> offsets = matches.plane<Offset>();
  for_each_tile({matches.width(), matches.height()}, {512, 32}, progress, [&](const Tile& tile) {
    for (int y = tile.top; y < tile.bottom; ++y) {
      for (int x = tile.left; x < tile.right; ++x) {
        visit(x, y, std::span(&offsets(x * k, y), static_cast<std::size_t>(k)));
      }
    }
  });
}

// A wrong variant may point anywhere.
template <class T>
bool is_match(Plane<const T> image, int x, int y, Offset offset) {
  return (offset.dx != 0 || offset.dy != 0) && image.contains(x + offset.dx, y + offset.dy);
}

}  // namespace

Image denoised(const Task& task, const Image& matches, Progress& progress) {
  const Image& stored = *task.input->stored;
  const int channels = stored.channels();
  Image means(stored.layout());
  with_pixel_type(stored.type(), [&]<class T>(T) {
    const Plane<const T> in = stored.plane<T>();
    const Plane<T> out = means.plane<T>();
    for_each_pixel(matches, progress, [&](int x, int y, std::span<const Offset> offsets) {
      for (int c = 0; c < channels; ++c) {
        double sum = in(x * channels + c, y);
        int count = 1;
        for (const Offset offset : offsets) {
          if (!is_match(in, x, y, offset)) continue;
          sum += in((x + offset.dx) * channels + c, y + offset.dy);
          ++count;
        }
        out(x * channels + c, y) =
            static_cast<T>(sum / count + (std::is_floating_point_v<T> ? 0 : 0.5));
      }
    });
  });
  return means;
}

Image kth_difference(const Task& task, const Image& matches, Progress& progress) {
  Image map({SampleType::f32, matches.width(), matches.height()});
  with_pixel_format(task.operand->layout(), [&]<class T, class Channels>(T, Channels) {
    constexpr int channels = Channels::value;
    const Plane<const T> in = task.operand->plane<T>();
    const Plane<float> out = map.plane<float>();
    for_each_pixel(matches, progress, [&](int x, int y, std::span<const Offset> offsets) {
      const Offset last = offsets.back();
      out(x, y) = std::numeric_limits<float>::quiet_NaN();
      if (!is_match(in, x, y, last)) return;
      const u32 bits =
          difference<T, channels>(&in(x * channels, y), &in((x + last.dx) * channels, y + last.dy));
      out(x, y) =
          std::is_floating_point_v<T> ? std::bit_cast<float>(bits) : static_cast<float>(bits);
    });
  });
  return map;
}

}  // namespace ks::similar
