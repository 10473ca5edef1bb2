// The sheet of keys, and of what the pointer does.
#include "ui/panels/actions.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

void draw_shortcuts(const std::vector<Action>& actions, bool is_opening) {
  constexpr const char* title = "Keys and pointer";
  if (is_opening) ImGui::OpenPopup(title);
  if (!begin_dialog(title, {940, 0})) return;
  if (ImGui::BeginTable("keys", 3, ImGuiTableFlags_SizingStretchSame)) {
    for (const auto& [one, other] :
         {std::pair("File", "Help"), {"Scan", "Scan"}, {"Run", "View"}}) {
      ImGui::TableNextColumn();
      for (const Action& action : actions) {
        const std::string_view menu = action.menu;
        if (action.key_name == nullptr || (menu != one && menu != other)) continue;
        text(action.key_name, colour::accent, Font::strong);
        ImGui::SameLine(scaled(92));
        text(action.label);
      }
    }
    ImGui::EndTable();
  }
  ImGui::Separator();
  paragraph(
      "Drop an image, a folder, two series, a .cu file, labels, a screenshot or a saved race to "
      "open it.\n"
      "On the image, scroll to zoom, drag to pan, and click to pin a pixel.\n"
      "Drag on the histogram to set the threshold, and between panes to resize them.\n"
      "Ctrl+click a slider to type its value.\n"
      "Pictures and races are saved in the folder that kernelscope was started in.",
      colour::text);
  if (ImGui::Button("Close") || ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace ks
