// What the panels that show races have in common.
#include <format>

#include "ui/panels/panels.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

void measure_button(const RaceFrame& frame, const std::string& label, const edit::Measure& what,
                    float width) {
  const bool is_running = frame.measurements.under_way == what.kind;
  const std::string words =
      is_running ? std::format("Stop ({})", percent_text(frame.measurements.progress)) : label;
  if (width == 0)
    width = ImGui::CalcTextSize(label.c_str()).x + 2 * ImGui::GetStyle().FramePadding.x;
  ImGui::BeginDisabled(!frame.chosen.task || (frame.measurements.under_way && !is_running));
  if (toggle_button((words + "###" + label).c_str(), true, width)) frame.edits.emplace_back(what);
  ImGui::EndDisabled();
}

void draw_provenance(const RaceFrame& frame, const Shown& shown) {
  const Race& race = shown.races->back();
  const Conditions& it = race.conditions;
  if (shown.recording != nullptr) {
    paragraph(std::format("A recording from {}, {}: {} ({}) {}", it.device(), it.date.substr(0, 10),
                          it.input_name, it.input_shape, it.params_text()),
              colour::recorded);
  } else if (!shown.is_current) {
    paragraph("Out of date: measured with other settings.", colour::overlay);
  }
  if (!race.is_complete && (shown.recording != nullptr || !frame.measurements.under_way))
    paragraph("Stopped early.", colour::overlay);
}

void draw_save_buttons(const RaceFrame& frame, const Shown& shown) {
  using Format = edit::SaveRaces::Format;
  const auto button = [&](const char* label, Format format, const char* help) {
    if (ImGui::Button(label) && shown.races != nullptr)
      frame.edits.emplace_back(edit::SaveRaces{format, *shown.races});
    tooltip(help);
  };
  const float gap = scaled(2);
  align_right(ImGui::CalcTextSize("JSONCSVMarkdown").x + 6 * ImGui::GetStyle().FramePadding.x +
              2 * gap);
  ImGui::BeginDisabled(shown.races == nullptr);
  button("JSON", Format::json, "Save everything, to open here again or to compare.");
  ImGui::SameLine(0, gap);
  button("CSV", Format::csv, "Save the table.");
  ImGui::SameLine(0, gap);
  button("Markdown", Format::markdown, "Copy the table to the clipboard.");
  ImGui::EndDisabled();
}

}  // namespace ks
