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
  pictures_.update(frame.image());

  toolkit_.begin_frame(scale);
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({});
  ImGui::SetNextWindowSize(screen);
  ImGui::Begin("kernelscope", nullptr,
               fixed | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_MenuBar | ImGuiWindowFlags_NoBringToFrontOnFocus);
  draw_menu(frame, dialogs_);
  jump_to_difference(frame.image());
  const float bar = ImGui::GetFrameHeight();
  lay_out(frame, {{0, bar}, {screen.x, screen.y - bar}});
  ImGui::SetCursorScreenPos(
      {ImGui::GetStyle().WindowPadding.x, screen.y - bar + ImGui::GetStyle().FramePadding.y});
  draw_status(frame.image(), scene.export_progress);
  dialogs_.browser.draw(scene.input, edits);
  dialogs_.exporting.draw(scene.input, scene.chosen, edits);
  dialogs_.spacing.draw(scene.input.reading, edits);
  dialogs_.kernel.draw(edits);
  dialogs_.figure.draw(frame);
  dialogs_.raw.draw(scene.input.raw_prompt, pictures_.bridge(), edits);
  ImGui::End();
  if (scene.notice) draw_notice(*scene.notice, view_.canvas, edits);
  return edits;
}

Image Interface::output_picture(const Scene& scene) {
  Edits none;
  return canvas_.output_picture(Frame{scene, pictures_, view_, none}.image());
}

Image Interface::figure(const Scene& scene, const FigureOptions& options) {
  Edits none;
  return draw_figure({scene, pictures_, view_, none}, options);
}

void Interface::follow(const Scene& scene) {
  forget_what_no_longer_applies(scene);
  turn_to_what_is_new(scene);
  if (std::exchange(look_, scene.replay.wanted_look).lock() != scene.replay.wanted_look &&
      scene.replay.wanted_look)
    take_look(*scene.replay.wanted_look, view_);
}

void Interface::forget_what_no_longer_applies(const Scene& scene) {
  const Layout& layout = scene.input.current->stored->layout();
  // An image of the same shape, the next slice say, is looked at in the same way.
  if (input_layout_ && input_layout_ != layout) {
    view_.camera = {};
    view_.focus = std::nullopt;
    view_.is_pinned = false;
    view_.input_range = view_.output_range = std::nullopt;
  }
  if (filter_name_ != scene.chosen.filter->name) view_.output_range.reset();
  input_layout_ = layout;
  filter_name_ = scene.chosen.filter->name;
}

void Interface::turn_to_what_is_new(const Scene& scene) {
  const bool has_height_map = scene.input.slice_count > 1 && scene.chosen.finds_surface();
  if (!std::exchange(had_height_map_, has_height_map) && has_height_map && view_.tab == Tab::cursor)
    view_.tab = Tab::height_map;

  Diagnostics diagnostics;
  for (const KernelFile& file : scene.kernels.files)
    diagnostics.insert(diagnostics.end(), file.diagnostics.begin(), file.diagnostics.end());
  const bool is_first_kernel =
      !std::exchange(had_kernels_, !scene.kernels.files.empty()) && had_kernels_;
  if (std::exchange(diagnostics_, diagnostics) != diagnostics &&
      std::ranges::any_of(diagnostics, &Diagnostic::is_error)) {
    view_.tab = Tab::source;
    view_.panes.shows_plots = true;
  } else if (is_first_kernel && view_.tab == Tab::cursor) {
    view_.tab = Tab::source;
  }

  const Figures with_recording =
      scene.measurements.race.races.empty() && !scene.measurements.under_way ? Figures::recorded
                                                                             : Figures::both;
  const bool starts_measuring =
      !std::exchange(was_measuring_, scene.measurements.under_way.has_value()) &&
      scene.measurements.under_way;
  if (!scene.replay.recording) {
    view_.figures = Figures::live;
  } else if (std::exchange(recording_, scene.replay.recording).lock() != scene.replay.recording) {
    const bool is_sweep = !scene.replay.recording->sets.front().front().axis.empty();
    view_.figures = is_sweep ? Figures::recorded : with_recording;
    if (view_.tab == Tab::cursor || is_sweep) view_.tab = is_sweep ? Tab::sweep : Tab::results;
  } else if (starts_measuring && view_.figures == Figures::recorded) {
    view_.figures = Figures::both;
  }
}

void Interface::lay_out(const Frame& frame, Box area) {
  if (view_.panes.shows_controls) {
    pane("controls", cut_off("controls gap", area, Edge::left, view_.panes.controls_width),
         [&] { draw_controls(frame.image()); });
  }
  if (view_.panes.shows_race) {
    Box column = cut_off("race gap", area, Edge::right, view_.panes.race_width);
    if (view_.panes.shows_plots) {
      pane(
          "timeline", cut_off("timeline gap", column, Edge::bottom, view_.panes.timeline_height),
          [&] { draw_timeline(frame.scene.live); }, fixed);
    }
    pane("race", column, [&] { draw_race(frame.races()); });
  }
  if (view_.panes.shows_plots) {
    // The plots of series are in the centre, so their first tab is no more than the strip.
    float strip_height = 44;
    float& height = view_.tab == Tab::source                 ? view_.panes.plots_height
                    : view_.tab != Tab::cursor               ? view_.panes.tables_height
                    : frame.scene.input.current->is_series() ? strip_height
                                                             : view_.panes.plots_height;
    // An example's text comes out of the picture's room.
    const float kept = frame.scene.replay.example != nullptr ? 440 : 0;
    pane("tabs", cut_off("tabs gap", area, Edge::bottom, height, kept), [&] { draw_tab(frame); });
  }
  pane("centre", area, [&] { draw_centre(frame, area); }, fixed);
}

void Interface::draw_centre(const Frame& frame, const Box& area) {
  const Scene& scene = frame.scene;
  ImGui::SetCursorScreenPos(area.min + ImVec2{ImGui::GetStyle().WindowPadding.x, scaled(6)});
  if (scene.replay.example != nullptr)
    draw_guide(*scene.replay.example, *scene.chosen.machine, frame.edits);
  draw_toolbar(frame.image());
  view_.canvas = {{area.min.x, ImGui::GetCursorScreenPos().y}, area.max};
  if (!frame.scene.input.current->is_series()) {
    ImGui::PushClipRect(view_.canvas.min, view_.canvas.max, false);
    canvas_.draw(frame.image());
    // The summary is at the foot, since a scan's surface is near its top.
    draw_run_summary(scene.live, scene.chosen, scene.kernels,
                     {area.min.x + scaled(10), area.max.y - scaled(10)}, {0, 1});
    ImGui::PopClipRect();
    return;
  }
  draw_run_summary(scene.live, scene.chosen, scene.kernels, ImGui::GetCursorScreenPos(), {0, 0});
  const bool has_long_verdict =
      frame.scene.live.verdict && frame.scene.live.verdict->outcome != Outcome::matches;
  ImGui::Dummy({0, scaled(has_long_verdict ? 68 : 52)});
  if (const Difference* difference = frame.scene.derived.difference()) {
    draw_series_difference(frame.image(), *difference);
  } else if (frame.scene.chosen.view != "difference") {
    convolution_.draw(frame.image());
  }
}

void Interface::draw_tab(const Frame& frame) {
  ImGui::SetCursorPosY(scaled(6));
  draw_tab_strip(frame);
  switch (view_.tab) {
  case Tab::cursor:
    if (!frame.scene.input.current->is_series()) draw_at_cursor(frame.image(), convolution_);
    break;
  case Tab::height_map: draw_height_map(frame.image()); break;
  case Tab::results: draw_results(frame.races()); break;
  case Tab::end_to_end: draw_end_to_end(frame.races()); break;
  case Tab::blocks: draw_blocks(frame.races()); break;
  case Tab::sweep: draw_sweep(frame.races()); break;
  case Tab::kernels: draw_kernels(frame.races()); break;
  case Tab::source: draw_source(frame.scene.kernels, frame.scene.chosen, frame.edits); break;
  }
}

}  // namespace ks
