// The strip above the canvas.
#include <format>

#include "ui/panels/panels.hpp"
#include "ui/widgets.hpp"

namespace ks {
namespace {

void image_tools(const Frame& frame) {
  const Scene& scene = frame.scene;
  const float gap = scaled(2);
  const float between_groups = scaled(14);
  ImGui::SameLine(0, between_groups - gap);
  ImGui::Dummy({});
  for (const std::string& name : view_names(*scene.filter)) {
    ImGui::SameLine(0, gap);
    if (toggle_button(name.c_str(), name == scene.view))
      frame.edits.emplace_back(edit::ChooseView{name});
    tooltip("V goes to the next view.");
  }

  ImGui::SameLine(0, between_groups);
  if (toggle_button("fit", frame.view.camera.fits)) frame.view.camera.fits = true;
  tooltip("Fit the image in the canvas (F).");
  ImGui::SameLine(0, gap);
  if (toggle_button("1:1", frame.view.camera.zoom == 1)) frame.view.wanted_zoom = 1;
  tooltip("One screen pixel per image pixel (1).");
  ImGui::SameLine();
  text(std::format("{:.0f}%", 100 * frame.view.camera.zoom), colour::quiet);

  if (scene.slice_count == 1) return;
  ImGui::SameLine(0, between_groups);
  ImGui::SetNextItemWidth(-FLT_MIN);
  int number = scene.slice + 1;
  if (ImGui::SliderInt("##slice", &number, 1, scene.slice_count,
                       std::format("slice %d of {}", scene.slice_count).c_str())) {
    frame.edits.emplace_back(edit::GoToSlice{number - 1});
  }
  tooltip("Page Up and Page Down go through the stack.");
}

}  // namespace

void draw_toolbar(const Frame& frame) {
  const bool is_paused = frame.scene.is_paused;
  if (toggle_button(is_paused ? "resume###pause" : "pause###pause", is_paused, scaled(66)))
    frame.edits.emplace_back(edit::TogglePause{});
  tooltip("Paused, the filter runs only when a setting changes (Space).");
  if (frame.scene.input->is_series()) {
    ImGui::SameLine();
    text("Point at c to see the pair that won; click to pin it. Scroll to zoom.", colour::quiet);
  } else {
    image_tools(frame);
  }
}

}  // namespace ks
