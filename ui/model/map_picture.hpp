#pragma once

#include "gpu/core/input.hpp"
#include "gpu/cost/maps.hpp"

namespace ks {

// A map of costs in colour, with the input showing through.
struct MapPicture {
  cost::Map map{};
  SharedImage values;
  SharedImage writers;
  Range range;          // from the darkest colour to the brightest
  SharedImage picture;  // RGB, of the input's size

  // The output that lies at a pixel of the input: a surface's column has only one, say.
  [[nodiscard]] std::array<int, 2> output_at(int x, int y) const;
};

// The colour at a share of the range.
std::array<u8, 3> map_colour(double share);

// Where only a sample of the blocks was counted, the gaps take their surroundings' mean.
MapPicture paint_map(const cost::Maps& maps, cost::Map map, const Input& input, bool is_sample);

}  // namespace ks
