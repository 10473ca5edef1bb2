#pragma once

#include "ui/panels/panels.hpp"

namespace ks {

// The image with its overlays, and zooming, panning and pointing on it.
class Canvas {
 public:
  void draw(const ImageFrame& frame);

  // The output and its overlay at the image's own size.
  Image output_picture(const ImageFrame& frame);

 private:
  void paint(const ImageFrame& frame, const Side& left, const Side& right, float divide);

  Painter painter_;
  std::optional<RenderTarget> target_;
};

}  // namespace ks
