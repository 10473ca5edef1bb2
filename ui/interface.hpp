#pragma once

#include "ui/panels/canvas.hpp"
#include "ui/panels/convolution_plots.hpp"
#include "ui/panels/dialogs.hpp"
#include "ui/theme.hpp"

namespace ks {

// The whole interface: lays the panels out, and turns a scene into a frame and edits.
class Interface {
 public:
  Interface(const Machine& machine, bool allow_interop) : pictures_(machine, allow_interop) {}

  // Dear ImGui must have been told the size and the input events. `render` then draws the frame.
  Edits build_frame(const Scene& scene, float scale);
  static void render() { Toolkit::render(); }

  Image output_picture(const Scene& scene);
  [[nodiscard]] ViewState& view() { return view_; }
  [[nodiscard]] Bridge& bridge() { return pictures_.bridge(); }

 private:
  void forget_what_no_longer_applies(const Scene& scene);
  void turn_to_what_is_new(const Scene& scene);
  void lay_out(const Frame& frame, Box area);
  void draw_centre(const Frame& frame, const Box& area);
  void draw_tab(const Frame& frame);
  void draw_at_cursor(const Frame& frame);

  Toolkit toolkit_;
  Pictures pictures_;
  Canvas canvas_;
  ConvolutionPlots convolution_;
  Dialogs dialogs_;
  ViewState view_;

  // At 96 dpi.
  float controls_width_ = 296;
  float race_width_ = 288;
  float timeline_height_ = 160;
  float plots_height_ = 208;
  float tables_height_ = 330;  // of the tabs but the first

  std::optional<Layout> input_layout_;
  std::string filter_name_;
  std::weak_ptr<const Recording> recording_;
  Diagnostics diagnostics_;
  bool had_kernels_ = false;
  bool had_height_map_ = false;
  bool was_measuring_ = false;
};

}  // namespace ks
