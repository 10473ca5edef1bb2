#pragma once

#include "ui/gl/relief_painter.hpp"
#include "ui/panels/frame.hpp"

namespace ks {

// The height map in 3-D, in a labelled box, and turning and zooming it.
class ReliefView {
 public:
  void draw(const ImageFrame& frame, const HeightMap& map, const Box& room);

 private:
  std::optional<ReliefPainter> painter_;  // its shaders are compiled when first needed
};

}  // namespace ks
