// The sheet of keys, and of what the pointer does.
#include <algorithm>

#include "ui/panels/actions.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

void draw_shortcuts(const std::vector<Action>& actions, bool is_opening) {
  constexpr const char* title = "Keys and pointer";
  if (is_opening) ImGui::OpenPopup(title);
  if (!begin_dialog(title, {940, 0})) return;
  using Menus = std::vector<std::string_view>;
  const std::vector<Menus> columns =
      ImGui::GetWindowWidth() >= scaled(900)
          ? std::vector<Menus>{{"File", "Help"}, {"Scan"}, {"Run", "View"}}
          : std::vector<Menus>{{"File", "Help", "Run"}, {"Scan", "View"}};
  if (ImGui::BeginTable("keys", static_cast<int>(columns.size()),
                        ImGuiTableFlags_SizingStretchSame)) {
    for (const Menus& menus : columns) {
      ImGui::TableNextColumn();
      for (const Action& action : actions) {
        if (action.key_name == nullptr ||
            std::ranges::count(menus, std::string_view(action.menu)) == 0)
          continue;
        text(action.key_name, colour::accent, Font::strong);
        ImGui::SameLine(scaled(92));
        paragraph(action.label, colour::text);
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
      "Screenshots, outputs and races are saved in the folder that kernelscope was started in.",
      colour::text);
  if (ImGui::Button("Close") || ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace ks
