// A pitfall: a better candidate overwrites the first worse slot, and nothing shifts down. What that
// slot held was better than all the slots after it, and is lost.
#include <algorithm>
#include <array>
#include <span>

#include "gpu/core/progress.hpp"
#include "gpu/filters/similar/similar.hpp"

namespace ks::similar {
namespace {

template <class T, int Channels>
void overwrite_matches(Plane<const T> image, int x, int y, const std::vector<Offset>& offsets,
                       std::span<Offset> matches) {
  std::array<u32, most_matches> differences{};
  differences.fill(no_match);
  std::ranges::fill(matches, Offset{});
  for (const Offset offset : offsets) {
    if (!image.contains(x + offset.dx, y + offset.dy)) continue;
    const u32 candidate = difference<T, Channels>(
        &image(x * Channels, y), &image((x + offset.dx) * Channels, y + offset.dy));
    for (std::size_t slot = 0; slot < matches.size(); ++slot) {
      if (candidate < differences[slot]) {
        differences[slot] = candidate;
        matches[slot] = offset;
        break;
      }
    }
  }
}

}  // namespace

Launch prepare_cpu_overwrite(const Job& job) {
  const Params params(job.settings);
  return with_pixel_format(job.input, [&]<class T, class Channels>(T, Channels) -> Launch {
    return [image = job.input.as<const T>(), matches = job.output.as<Offset>(), k = params.k,
            offsets = offsets_nearest_first(params.radius)](Progress& progress) {
      for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) {
          progress.report(static_cast<double>(y) / image.height);
          overwrite_matches<T, Channels::value>(image, x, y, offsets,
                                                {&matches(x * k, y), static_cast<std::size_t>(k)});
        }
      }
    };
  });
}

}  // namespace ks::similar
