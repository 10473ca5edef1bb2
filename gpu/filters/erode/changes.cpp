#include "gpu/filters/erode/changes.hpp"

#include <array>

#include "gpu/cpu/tiles.hpp"
#include "gpu/filters/erode/erode.hpp"

namespace ks::erode {
namespace {

// `level` and `change` are shares of the display range.
void paint(u8* pixel, double level, double change) {
  constexpr std::array<double, 3> removed{240, 140, 20};
  constexpr std::array<double, 3> added{50, 150, 255};
  const double grey = level > 0 ? 255 * std::min(level, 1.0) : 0;
  // The root keeps small changes visible.
  const double tint = std::abs(change) > 0 ? std::min(0.15 + std::sqrt(std::abs(change)), 1.0) : 0;
  for (const double colour : change < 0 ? removed : added)
    *pixel++ = static_cast<u8>(std::lround(grey + tint * (colour - grey)));
}

}  // namespace

Image tinted_changes(const Task& task, const Image& output, Progress& progress) {
  const std::optional<double> threshold = Params(task.settings).threshold;
  const Range range = threshold ? Range{0, full_scale_of(output.type())}
                                : natural_range(output.type(), task.input->extent);
  const double span = range.high - range.low;
  Image picture({SampleType::u8, output.width(), output.height(), 3});
  with_pixel_type(output.type(), [&]<class T>(T) {
    const Plane<const T> in = task.operand->plane<T>();
    const Plane<const T> out = output.plane<T>();
    const Plane<u8> rgb = picture.plane<u8>();
    for_each_tile({in.width, in.height}, {1024, 32}, progress, [&](const Tile& tile) {
      for (int y = tile.top; y < tile.bottom; ++y) {
        for (int x = tile.left; x < tile.right; ++x) {
          const double before = !threshold ? in(x, y) : in(x, y) >= *threshold ? range.high : 0;
          paint(&rgb(3 * x, y), (out(x, y) - range.low) / span, (out(x, y) - before) / span);
        }
      }
    });
  });
  return picture;
}

}  // namespace ks::erode
