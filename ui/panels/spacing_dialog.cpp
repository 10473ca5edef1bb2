#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <utility>

#include "ui/panels/dialogs.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

namespace {

bool is_length(const std::string& field) {
  try {
    return !parse_spacing(field + ",1").slice;
  } catch (const UsageError&) {
    return false;
  }
}

// Returns whether Enter was pressed in one.
bool draw_fields(std::array<std::string, 3>& fields, std::optional<std::size_t> focus) {
  bool is_entered = false;
  for (std::size_t i = 0; const char* label : {"columns", "rows", "slices"}) {
    field_label(label);
    if (focus == i) ImGui::SetKeyboardFocusHere();
    ImGui::PushID(label);
    is_entered |= ImGui::InputTextWithHint(
        "", i == 2 ? "µm, if known" : "µm", &fields.at(i),
        ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    ImGui::PopID();
    ++i;
  }
  return is_entered;
}

}  // namespace

void SpacingDialog::open(const SourceOptions& reading) {
  is_opening_ = true;
  wanted_focus_ = 0;
  fields_ = {};
  if (const std::optional<Spacing>& spacing = reading.spacing) {
    fields_ = {number_text(spacing->column), number_text(spacing->row),
               spacing->slice ? number_text(*spacing->slice) : ""};
  }
}

void SpacingDialog::draw(const InputState& input, Edits& edits) {
  constexpr const char* title = "Pixel spacing";
  if (std::exchange(is_opening_, false)) ImGui::OpenPopup(title);
  if (!begin_dialog(title, {380, 0})) return;
  paragraph(
      "Micrometres from one to the next, in the image as it is shown. Leave all empty to count in "
      "pixels.");
  const bool is_entered = draw_fields(fields_, std::exchange(wanted_focus_, std::nullopt));

  SourceOptions options = input.reading;
  options.spacing.reset();
  const auto& [column, row, slice] = fields_;
  bool is_valid = (column + row + slice).find(',') == std::string::npos;
  try {
    if (!(column + row + slice).empty())
      options.spacing = parse_spacing(column + ',' + row + (slice.empty() ? "" : ',' + slice));
  } catch (const UsageError&) {
    is_valid = false;
  }
  if (!is_valid)
    paragraph("Columns and rows each need a positive number, such as 3.9; slices may have one.",
              colour::overlay);
  // Enter takes the focus from its field, so it goes to the first one that needs mending.
  if (is_entered && !is_valid) wanted_focus_ = !is_length(column) ? 0 : !is_length(row) ? 1 : 2;
  ImGui::BeginDisabled(!is_valid);
  const bool applies = toggle_button("Apply", true, scaled(90)) || (is_entered && is_valid);
  ImGui::EndDisabled();
  bool reverts = false;
  if (input.file_spacing) {
    ImGui::SameLine();
    reverts = ImGui::Button("From the file");
    tooltip(spacing_text(*input.file_spacing));
  }
  options.takes_file_spacing =
      reverts || (options.spacing && options.spacing == input.file_spacing);
  if (applies || reverts) edits.emplace_back(edit::Reread{options});
  ImGui::SameLine();
  if (is_cancelled() || applies || reverts) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace ks
