#pragma once

#include "ui/panels/pictures.hpp"

// What is drawn over the image in screen space, so that it stays sharp at every zoom.
namespace ks {

inline ImVec2 centre_of(Pixel pixel) {
  return {static_cast<float>(pixel.x) + 0.5F, static_cast<float>(pixel.y) + 0.5F};
}

// Prints each pixel's stored value in it, once pixels are large enough.
void draw_pixel_values(const ViewState& view, const Side& side, const Box& area);
void draw_focus(const ViewState& view, Pixel pixel);
void draw_match_lines(const ViewState& view, const Result& result, Pixel pixel);

}  // namespace ks
