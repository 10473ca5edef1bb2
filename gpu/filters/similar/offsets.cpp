#include <algorithm>

#include "gpu/filters/similar/similar.hpp"

namespace ks::similar {

std::vector<Offset> offsets_nearest_first(int radius) {
  std::vector<Offset> offsets;
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      if (dx != 0 || dy != 0) offsets.push_back({static_cast<i8>(dx), static_cast<i8>(dy)});
    }
  }
  std::ranges::stable_sort(offsets, {}, [](Offset o) { return o.dx * o.dx + o.dy * o.dy; });
  return offsets;
}

}  // namespace ks::similar
