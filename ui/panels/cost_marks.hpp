#pragma once

#include "ui/panels/frame.hpp"

// What an explanation draws over the image.
namespace ks {

// The map's key and, once pixels are large enough, the borders of blocks and warps.
void draw_map_marks(const ImageFrame& frame);
// The pixels that the pinned pixel's thread and its warp read, and their sectors.
void draw_story_marks(const ImageFrame& frame);

}  // namespace ks
