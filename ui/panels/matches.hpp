#pragma once

#include <vector>

#include "ui/model/live.hpp"
#include "ui/panels/view_state.hpp"

namespace ks {

struct Match {
  Pixel offset;  // (0, 0) in a slot that was left over
  double difference = 0;

  [[nodiscard]] bool exists() const { return offset != Pixel{}; }
};

// The k slots of one pixel of a result of matches.
std::vector<Match> matches_at(const Result& result, Pixel pixel);

// How far the search reached.
inline int search_radius(const Result& result) {
  return result.task().settings.integer("radius");
}

// Draws the window and the lines into an RGB picture of the image's own size.
void draw_matches(const Result& result, Pixel pixel, Image& picture);

}  // namespace ks
