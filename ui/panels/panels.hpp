#pragma once

#include "ui/model/edits.hpp"
#include "ui/panels/pictures.hpp"

// The panels that keep no state of their own, each in the file of its name. A panel reads the
// scene, may change how it is looked at, and adds what the user asks for to the edits.
namespace ks {

// Races on display. They are all live, or all recorded.
struct Shown {
  const Races* races = nullptr;  // null if there are none
  const Recording* recording = nullptr;
  bool is_current = true;
};

struct Frame {
  const Scene& scene;
  const Pictures& pictures;
  ViewState& view;
  Edits& edits;
  bool is_figure = false;  // so without what is only there to be clicked

  // Until the pointer has been over the image, its middle.
  [[nodiscard]] Pixel focus() const;
  // The number that the threshold stands at, if there is one.
  [[nodiscard]] std::optional<double> threshold() const;

  [[nodiscard]] Shown live(Measurement kind) const;
  [[nodiscard]] Shown recorded(Measurement kind) const;
  // Whichever of the two the user has chosen, or the one that there is.
  [[nodiscard]] Shown shown(Measurement kind) const;
  // Runs the variant of a race's row, if it is here and can.
  void choose(const RaceRow& row) const;
};

void draw_controls(const Frame& frame);
void draw_histogram(const Frame& frame);
void draw_display(const Frame& frame);
void draw_toolbar(const Frame& frame);
void draw_run_summary(const Frame& frame, ImVec2 place, ImVec2 anchor);
void draw_notice(const Frame& frame, const Box& area);
void draw_guide(const Frame& frame);
void draw_profile(const Frame& frame);
void draw_match_list(const Frame& frame);
void draw_race(const Frame& frame);
void draw_race_bars(const Frame& frame, const Shown& shown);
void draw_timeline(const Frame& frame);
void draw_legend(const Frame& frame);
void draw_height_map(const Frame& frame);
// Also falls back to a tab that the scene has.
void draw_tab_strip(const Frame& frame);
void draw_results(const Frame& frame);
void draw_end_to_end(const Frame& frame);
void draw_kernels(const Frame& frame);
void draw_blocks(const Frame& frame);
void draw_sweep(const Frame& frame);
void draw_source(const Frame& frame);
void draw_status(const Frame& frame);

// In measuring.cpp, for the panels that show races.
void measure_button(const Frame& frame, const std::string& label, const edit::Measure& what,
                    float width = 0);
// Says that they are a recording, out of date or stopped early, if they are.
void draw_provenance(const Frame& frame, const Shown& shown);
void draw_save_buttons(const Frame& frame, const Shown& shown);

// Why the variant cannot be chosen now, or nothing.
std::string why_unavailable(const Scene& scene, const Variant& variant);

}  // namespace ks
