#include "ui/interface.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ui/figure.hpp"
#include "ui/look.hpp"
#include "ui/panels/difference.hpp"
#include "ui/panels/menu.hpp"
#include "ui/style/widgets.hpp"

namespace ks {
namespace {

enum class Edge : u8 { left, right, bottom };

template <class Draw>
void pane(const char* name, const Box& box, Draw draw, ImGuiWindowFlags flags = 0) {
  if (box.size().x < 1 || box.size().y < 1) return;
  ImGui::SetCursorScreenPos(box.min);
  if (ImGui::BeginChild(name, box.size(), ImGuiChildFlags_AlwaysUseWindowPadding, flags)) draw();
  ImGui::EndChild();
}

// Takes a pane off one edge of the area, with a gap that resizes it when dragged. It gets `length`
// as far as that leaves `kept` of the area.
Box cut_off(const char* name, Box& area, Edge edge, float& length, float kept = 0) {
  const auto axis = edge == Edge::bottom ? &ImVec2::y : &ImVec2::x;
  const float gap = scaled(4);
  const float room = area.size().*axis;
  const float taken =
      std::round(std::min({scaled(length), room * (edge == Edge::bottom ? 0.6F : 0.45F),
                           std::max(room - scaled(kept), scaled(Panes::least_height))}));
  Box piece = area;
  Box handle = area;
  if (edge == Edge::left) {
    handle.min.*axis = piece.max.*axis = area.min.*axis + taken;
    area.min.*axis = handle.max.*axis = handle.min.*axis + gap;
  } else {
    handle.max.*axis = piece.min.*axis = area.max.*axis - taken;
    area.max.*axis = handle.min.*axis = handle.max.*axis - gap;
  }

  ImGui::SetCursorScreenPos(handle.min);
  ImGui::InvisibleButton(name, {std::max(handle.size().x, 1.0F), std::max(handle.size().y, 1.0F)});
  if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
    ImGui::SetMouseCursor(edge == Edge::bottom ? ImGuiMouseCursor_ResizeNS
                                               : ImGuiMouseCursor_ResizeEW);
    ImGui::GetWindowDrawList()->AddRectFilled(handle.min, handle.max, colour::chosen);
  }
  if (ImGui::IsItemActive()) {
    const float pointer = ImGui::GetMousePos().*axis;
    const float wanted = edge == Edge::left ? pointer - piece.min.*axis : piece.max.*axis - pointer;
    length = std::max((wanted - gap / 2) / ImGui::GetStyle().FontScaleDpi,
                      edge == Edge::bottom ? Panes::least_height : Panes::least_width);
  }
  return piece;
}

constexpr ImGuiWindowFlags fixed =
    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

}  // namespace

Edits Interface::build_frame(const Scene& scene, float scale) {
  Edits edits;
  const Frame frame{scene, pictures_, view_, edits};
  follow(scene);
  pictures_.update(scene);

  toolkit_.begin_frame(scale);
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({});
  ImGui::SetNextWindowSize(screen);
  ImGui::Begin("kernelscope", nullptr,
               fixed | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_MenuBar | ImGuiWindowFlags_NoBringToFrontOnFocus);
  draw_menu(frame, dialogs_);
  jump_to_difference(frame);
  const float bar = ImGui::GetFrameHeight();
  lay_out(frame, {{0, bar}, {screen.x, screen.y - bar}});
  ImGui::SetCursorScreenPos(
      {ImGui::GetStyle().WindowPadding.x, screen.y - bar + ImGui::GetStyle().FramePadding.y});
  draw_status(frame);
  dialogs_.browser.draw(scene, edits);
  dialogs_.exporting.draw(frame);
  dialogs_.spacing.draw(frame);
  dialogs_.kernel.draw(edits);
  dialogs_.figure.draw(frame);
  dialogs_.raw.draw(frame, pictures_.bridge());
  ImGui::End();
  draw_notice(frame, view_.canvas);
  return edits;
}

Image Interface::output_picture(const Scene& scene) {
  Edits none;
  return canvas_.output_picture({scene, pictures_, view_, none});
}

Image Interface::figure(const Scene& scene, const FigureOptions& options) {
  Edits none;
  return draw_figure({scene, pictures_, view_, none}, options);
}

void Interface::follow(const Scene& scene) {
  forget_what_no_longer_applies(scene);
  turn_to_what_is_new(scene);
  if (std::exchange(look_, scene.wanted_look).lock() != scene.wanted_look && scene.wanted_look)
    take_look(*scene.wanted_look, view_);
}

void Interface::forget_what_no_longer_applies(const Scene& scene) {
  const Layout& layout = scene.input->stored->layout();
  // An image of the same shape, the next slice say, is looked at in the same way.
  if (input_layout_ && input_layout_ != layout) {
    view_.camera = {};
    view_.focus = std::nullopt;
    view_.is_pinned = false;
    view_.input_range = view_.output_range = std::nullopt;
  }
  if (filter_name_ != scene.filter->name) view_.output_range.reset();
  input_layout_ = layout;
  filter_name_ = scene.filter->name;
}

void Interface::turn_to_what_is_new(const Scene& scene) {
  const bool has_height_map = scene.slice_count > 1 && scene.finds_surface();
  if (!std::exchange(had_height_map_, has_height_map) && has_height_map && view_.tab == Tab::cursor)
    view_.tab = Tab::height_map;

  Diagnostics diagnostics;
  for (const KernelFile& file : scene.kernels)
    diagnostics.insert(diagnostics.end(), file.diagnostics.begin(), file.diagnostics.end());
  const bool is_first_kernel = !std::exchange(had_kernels_, !scene.kernels.empty()) && had_kernels_;
  if (std::exchange(diagnostics_, diagnostics) != diagnostics &&
      std::ranges::any_of(diagnostics, &Diagnostic::is_error)) {
    view_.tab = Tab::source;
    view_.panes.shows_plots = true;
  } else if (is_first_kernel && view_.tab == Tab::cursor) {
    view_.tab = Tab::source;
  }

  const Figures with_recording =
      scene.race.races.empty() && !scene.measuring ? Figures::recorded : Figures::both;
  const bool starts_measuring =
      !std::exchange(was_measuring_, scene.measuring.has_value()) && scene.measuring;
  if (!scene.recording) {
    view_.figures = Figures::live;
  } else if (std::exchange(recording_, scene.recording).lock() != scene.recording) {
    const bool is_sweep = !scene.recording->sets.front().front().axis.empty();
    view_.figures = is_sweep ? Figures::recorded : with_recording;
    if (view_.tab == Tab::cursor || is_sweep) view_.tab = is_sweep ? Tab::sweep : Tab::results;
  } else if (starts_measuring && view_.figures == Figures::recorded) {
    view_.figures = Figures::both;
  }
}

void Interface::lay_out(const Frame& frame, Box area) {
  if (view_.panes.shows_controls) {
    pane("controls", cut_off("controls gap", area, Edge::left, view_.panes.controls_width),
         [&] { draw_controls(frame); });
  }
  if (view_.panes.shows_race) {
    Box column = cut_off("race gap", area, Edge::right, view_.panes.race_width);
    if (view_.panes.shows_plots) {
      pane(
          "timeline", cut_off("timeline gap", column, Edge::bottom, view_.panes.timeline_height),
          [&] { draw_timeline(frame); }, fixed);
    }
    pane("race", column, [&] { draw_race(frame); });
  }
  if (view_.panes.shows_plots) {
    // The plots of series are in the centre, so their first tab is no more than the strip.
    float strip_height = 44;
    float& height = view_.tab == Tab::source         ? view_.panes.plots_height
                    : view_.tab != Tab::cursor       ? view_.panes.tables_height
                    : frame.scene.input->is_series() ? strip_height
                                                     : view_.panes.plots_height;
    // An example's text comes out of the picture's room.
    const float kept = frame.scene.example != nullptr ? 440 : 0;
    pane("tabs", cut_off("tabs gap", area, Edge::bottom, height, kept), [&] { draw_tab(frame); });
  }
  pane("centre", area, [&] { draw_centre(frame, area); }, fixed);
}

void Interface::draw_centre(const Frame& frame, const Box& area) {
  ImGui::SetCursorScreenPos(area.min + ImVec2{ImGui::GetStyle().WindowPadding.x, scaled(6)});
  draw_guide(frame);
  draw_toolbar(frame);
  view_.canvas = {{area.min.x, ImGui::GetCursorScreenPos().y}, area.max};
  if (!frame.scene.input->is_series()) {
    ImGui::PushClipRect(view_.canvas.min, view_.canvas.max, false);
    canvas_.draw(frame);
    ImGui::PopClipRect();
    return;
  }
  draw_run_summary(frame, ImGui::GetCursorScreenPos(), {0, 0});
  const bool has_long_verdict =
      frame.scene.verdict && frame.scene.verdict->outcome != Outcome::matches;
  ImGui::Dummy({0, scaled(has_long_verdict ? 68 : 52)});
  if (const Difference* difference = frame.scene.difference()) {
    draw_series_difference(frame, *difference);
  } else if (frame.scene.view != "difference") {
    convolution_.draw(frame);
  }
}

void Interface::draw_tab(const Frame& frame) {
  ImGui::SetCursorPosY(scaled(6));
  draw_tab_strip(frame);
  switch (view_.tab) {
  case Tab::cursor:
    if (!frame.scene.input->is_series()) draw_at_cursor(frame, convolution_);
    break;
  case Tab::height_map: draw_height_map(frame); break;
  case Tab::results: draw_results(frame); break;
  case Tab::end_to_end: draw_end_to_end(frame); break;
  case Tab::blocks: draw_blocks(frame); break;
  case Tab::sweep: draw_sweep(frame); break;
  case Tab::kernels: draw_kernels(frame); break;
  case Tab::source: draw_source(frame); break;
  }
}

}  // namespace ks
