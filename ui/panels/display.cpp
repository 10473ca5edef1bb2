// Display range and colour map.
#include <array>
#include <cmath>

#include "ui/panels/panels.hpp"
#include "ui/style/widgets.hpp"

namespace ks {
namespace {

void edit_range(const char* label, const Side& side, std::optional<Range>& chosen) {
  const float button_width = scaled(40);
  const float gap = scaled(3);
  std::array ends{side.layer.range.low, side.layer.range.high};
  constexpr const char* help =
      "What is shown as black and as white, in sample units. Drag, or click to type.";
  ImGui::PushID(label);
  field_label(label, help, button_width + gap);
  if (ImGui::DragScalarN("##ends", ImGuiDataType_Double, ends.data(), 2,
                         static_cast<float>((ends[1] - ends[0]) / 250), nullptr, nullptr,
                         is_float(side.values->type()) ? "%.4g" : "%.0f") &&
      ends[0] < ends[1] && std::isfinite(ends[1] - ends[0])) {
    chosen = Range{ends[0], ends[1]};
  }
  tooltip(help);
  ImGui::SameLine(0, gap);
  ImGui::PushStyleVarX(ImGuiStyleVar_FramePadding, 0);
  if (toggle_button("auto", !chosen, button_width)) chosen.reset();
  ImGui::PopStyleVar();
  ImGui::PopID();
}

}  // namespace

void draw_display(const ImageFrame& frame) {
  ViewState& view = frame.view;
  heading("Display");
  const Side output = frame.output_side();
  edit_range(output.has_own_range ? "input" : "range", frame.input_side(), view.input_range);
  if (output.has_own_range) edit_range("output", output, view.output_range);
  field_label("colours");
  ImGui::Combo("##colours", &view.colour_map, colour_map_names.data(), colour_map_names.size());
  if (frame.input.reading.spacing) ImGui::Checkbox("true aspect", &view.has_true_aspect);
}

}  // namespace ks
