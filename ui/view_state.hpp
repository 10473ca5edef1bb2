#pragma once

#include <imgui.h>

#include <optional>

#include "gpu/core/histogram.hpp"

namespace ks {

struct Pixel {
  int x = 0;
  int y = 0;
  bool operator==(const Pixel&) const = default;
};

struct Box {
  ImVec2 min;
  ImVec2 max;

  [[nodiscard]] ImVec2 size() const { return max - min; }
  [[nodiscard]] ImVec2 centre() const { return (min + max) / 2; }
};

// Where the image lies in the canvas.
struct Camera {
  float zoom = 1;
  ImVec2 origin;     // of the image, from the canvas's top left corner
  bool fits = true;  // keeps fitting as the canvas or the image changes size

  [[nodiscard]] ImVec2 to_canvas(ImVec2 place) const { return origin + place * zoom; }
  [[nodiscard]] ImVec2 to_image(ImVec2 point) const { return (point - origin) / zoom; }
  void fit(ImVec2 image, ImVec2 canvas);
  // What lies under `point` stays there.
  void zoom_about(ImVec2 point, float new_zoom);
};

// How things are looked at. None of it changes what is computed.
struct ViewState {
  Camera camera;
  std::optional<float> wanted_zoom;  // about the pinned pixel or the centre, at the next frame
  float split = 0.5F;

  // The pixel that the panels describe: the last one under the pointer, or the pinned one.
  std::optional<Pixel> focus;
  bool is_pinned = false;

  // Empty means the natural range.
  std::optional<Range> input_range;
  std::optional<Range> output_range;
  int colour_map = 0;

  bool shows_controls = true;
  bool shows_race = true;
  bool shows_plots = true;

  // Where these were last drawn.
  Box canvas;
  Box histogram;
};

}  // namespace ks
