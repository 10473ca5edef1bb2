#include "ui/interface.hpp"

#include <algorithm>
#include <cmath>

#include "ui/panels/menu.hpp"
#include "ui/widgets.hpp"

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

// Takes a pane off one edge of the area, with a gap that resizes it when dragged.
Box cut_off(const char* name, Box& area, Edge edge, float& length) {
  const auto axis = edge == Edge::bottom ? &ImVec2::y : &ImVec2::x;
  const float gap = scaled(4);
  const float taken = std::round(std::min(scaled(length), area.size().*axis * 0.45F));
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
                      edge == Edge::bottom ? 90.0F : 220.0F);
  }
  return piece;
}

constexpr ImGuiWindowFlags fixed =
    ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

}  // namespace

Edits Interface::build_frame(const Scene& scene, float scale) {
  Edits edits;
  const Frame frame{scene, pictures_, view_, edits};
  forget_what_no_longer_applies(scene);
  pictures_.update(scene);

  toolkit_.begin_frame(scale);
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  ImGui::SetNextWindowPos({});
  ImGui::SetNextWindowSize(screen);
  ImGui::Begin("kernelscope", nullptr,
               fixed | ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_MenuBar | ImGuiWindowFlags_NoBringToFrontOnFocus);
  draw_menu(frame, browser_);
  const float bar = ImGui::GetFrameHeight();
  lay_out(frame, {{0, bar}, {screen.x, screen.y - bar}});
  ImGui::SetCursorScreenPos(
      {ImGui::GetStyle().WindowPadding.x, screen.y - bar + ImGui::GetStyle().FramePadding.y});
  draw_status(frame);
  browser_.draw(edits);
  ImGui::End();
  draw_notice(frame, view_.canvas);
  return edits;
}

Image Interface::output_picture(const Scene& scene) {
  Edits none;
  return canvas_.output_picture({scene, pictures_, view_, none});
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

void Interface::lay_out(const Frame& frame, Box area) {
  if (view_.shows_controls) {
    pane("controls", cut_off("controls gap", area, Edge::left, controls_width_),
         [&] { draw_controls(frame); });
  }
  if (view_.shows_race) {
    Box column = cut_off("race gap", area, Edge::right, race_width_);
    if (view_.shows_plots) {
      pane(
          "timeline", cut_off("timeline gap", column, Edge::bottom, plots_height_),
          [&] { draw_timeline(frame); }, fixed);
    }
    pane("race", column, [&] { draw_race(frame); });
  }
  if (view_.shows_plots && !frame.scene.input->is_series()) {
    pane("inspector", cut_off("inspector gap", area, Edge::bottom, plots_height_),
         [&] { draw_inspector(frame); });
  }
  pane("centre", area, [&] { draw_centre(frame, area); }, fixed);
}

void Interface::draw_centre(const Frame& frame, const Box& area) {
  const float margin = scaled(6);
  ImGui::SetCursorScreenPos(area.min + ImVec2{ImGui::GetStyle().WindowPadding.x, margin});
  draw_toolbar(frame);
  view_.canvas = {area.min + ImVec2{0, ImGui::GetFrameHeight() + 2 * margin}, area.max};
  if (frame.scene.input->is_series()) {
    draw_run_summary(frame, ImGui::GetCursorScreenPos(), {0, 0});
    ImGui::Dummy({0, scaled(52)});
    convolution_.draw(frame);
    return;
  }
  ImGui::PushClipRect(view_.canvas.min, view_.canvas.max, false);
  canvas_.draw(frame);
  ImGui::PopClipRect();
}

void Interface::draw_inspector(const Frame& frame) {
  const Scene& scene = frame.scene;
  if (scene.filter->convolution_at) {
    convolution_.draw(frame);
  } else if (scene.task && scene.task->kind == OutputKind::matches) {
    draw_match_list(frame);
  } else {
    draw_profile(frame);
  }
}

}  // namespace ks
