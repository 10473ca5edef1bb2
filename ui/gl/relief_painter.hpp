#pragma once

#include <array>
#include <memory>

#include "ui/gl/objects.hpp"

namespace ks {

// How a relief is drawn. shaders/relief.vert says what each part is.
struct ReliefPose {
  Size size;
  std::array<float, 3> to_world{};
  std::array<float, 3> centre{};
  std::array<float, 9> turn{};  // row by row
  float pixels_per_unit = 1;
  float marked = 0;
  float mark_width = 1;
  bool operator==(const ReliefPose&) const = default;
};

// Draws a height map's relief as a lit mesh on a clear ground, and again only when it has changed.
class ReliefPainter {
 public:
  ReliefPainter();

  const RenderTarget& paint(const SharedImage& relief, const ReliefPose& pose);

 private:
  Program program_;
  std::optional<RenderTarget> target_;
  std::weak_ptr<const Image> painted_;
  ReliefPose pose_;
};

}  // namespace ks
