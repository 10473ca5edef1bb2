#pragma once

#include <cstring>
#include <vector>

#include "gpu/core/image.hpp"
#include "ui/panels/view_state.hpp"
#include "ui/style/theme.hpp"

// Reading the overlay back out of pictures.
namespace ks::test {

inline ImU32 colour_at(const Image& rgb, int x, int y) {
  ImU32 ink = IM_COL32_A_MASK;
  std::memcpy(&ink, &rgb.plane<u8>()(3 * x, y), 3);
  return ink;
}

inline ImU32 grey(int level) {
  return IM_COL32(level, level, level, 255);
}

// The rows from top to bottom - 1 in which a column has that colour exactly.
inline std::vector<int> overlay_rows(const Image& rgb, int x, int top, int bottom,
                                     ImU32 ink = colour::overlay) {
  std::vector<int> rows;
  for (int y = top; y < bottom; ++y) {
    if (colour_at(rgb, x, y) == ink) rows.push_back(y);
  }
  return rows;
}

}  // namespace ks::test
