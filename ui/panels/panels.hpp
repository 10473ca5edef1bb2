#pragma once

#include "ui/pictures.hpp"

// The panels that keep no state of their own, each in the file of its name. A panel reads the
// scene, may change how it is looked at, and adds what the user asks for to the edits.
namespace ks {

struct Frame {
  const Scene& scene;
  const Pictures& pictures;
  ViewState& view;
  Edits& edits;

  // Until the pointer has been over the image, its middle.
  [[nodiscard]] Pixel focus() const;
  // The number that the threshold stands at, if there is one.
  [[nodiscard]] std::optional<double> threshold() const;
};

void draw_controls(const Frame& frame);
void draw_histogram(const Frame& frame);
void draw_display(const Frame& frame);
void draw_toolbar(const Frame& frame);
void draw_run_summary(const Frame& frame, ImVec2 place, ImVec2 anchor);
void draw_notice(const Frame& frame, const Box& area);
void draw_profile(const Frame& frame);
void draw_match_list(const Frame& frame);
void draw_race(const Frame& frame);
void draw_timeline(const Frame& frame);
void draw_status(const Frame& frame);

// Why the variant cannot be chosen now, or nothing.
std::string why_unavailable(const Scene& scene, const Variant& variant);

}  // namespace ks
