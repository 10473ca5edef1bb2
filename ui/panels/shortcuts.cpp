// The sheet of keys, and of what the pointer does.
#include <algorithm>

#include "ui/panels/actions.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

void draw_shortcuts(const std::vector<Action>& actions, bool is_opening) {
  constexpr const char* title = "Keys and pointer";
  if (is_opening) ImGui::OpenPopup(title);
  if (!begin_dialog(title, {980, 0})) return;
  const auto has_row = [](const Action& action) {
    return action.key_name != nullptr && *action.menu != '\0';
  };
  const int columns = ImGui::GetWindowWidth() >= scaled(720) ? 3 : 2;
  const int rows = ceil_div(static_cast<int>(std::ranges::count_if(actions, has_row)), columns);
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, scaled(2));
  if (ImGui::BeginTable("keys", columns, ImGuiTableFlags_SizingStretchSame)) {
    for (int listed = 0; const Action& action : actions) {
      if (!has_row(action)) continue;
      if (listed++ % rows == 0) ImGui::TableNextColumn();
      text(action.key_name, colour::accent, Font::strong);
      ImGui::SameLine(scaled(88));
      paragraph(action.label, colour::text);
    }
    ImGui::EndTable();
  }
  ImGui::PopStyleVar();
  ImGui::Separator();
  paragraph(
      "Drop an image, a folder, two series, a .cu file, labels, a screenshot or a saved race to "
      "open it.\n"
      "On the image, scroll to zoom, drag to pan, and click to pin a pixel.\n"
      "Drag on the histogram to set the threshold, and between panes to resize them.\n"
      "Click a slider and type, to enter a value.\n"
      "Screenshots, outputs and races are saved in the folder that kernelscope was started in.",
      colour::text);
  if (ImGui::Button("Close") || ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace ks
