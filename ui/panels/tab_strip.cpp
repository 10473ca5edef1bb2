#include <algorithm>

#include "ui/panels/panels.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

void draw_tab_strip(const Frame& frame) {
  const Scene& scene = frame.scene;
  const bool has_height_map = scene.input.slice_count > 1 && scene.chosen.finds_surface();
  const auto is_there = [&](Tab tab) {
    return tab == Tab::height_map ? has_height_map
                                  : tab != Tab::source || !scene.kernels.files.empty();
  };
  Tab& chosen = frame.view.tab;
  if (!is_there(chosen)) chosen = Tab::cursor;

  ImDrawList& draw = *ImGui::GetWindowDrawList();
  ImGui::PushStyleColor(ImGuiCol_Button, colour::pane);
  for (std::size_t i = 0; i < tab_names.size(); ++i) {
    const auto tab = static_cast<Tab>(i);
    if (!is_there(tab)) continue;
    std::string label = tab_names.at(i);
    std::ranges::replace(label, '-', ' ');
    if (i > 0) ImGui::SameLine(0, 0);
    ImGui::PushStyleColor(ImGuiCol_Text, tab == chosen ? colour::text : colour::quiet);
    if (ImGui::Button(label.c_str())) chosen = tab;
    ImGui::PopStyleColor();
    const ImVec2 end = ImGui::GetItemRectMax();
    if (tab == chosen)
      draw.AddRectFilled({ImGui::GetItemRectMin().x, end.y - scaled(2)}, end, colour::accent);
  }
  ImGui::PopStyleColor();

  if (chosen == Tab::cursor || chosen == Tab::height_map || chosen == Tab::source) return;
  const RaceFrame races = frame.races();
  draw_save_buttons(races, races.shown(chosen == Tab::blocks  ? Measurement::blocks
                                       : chosen == Tab::sweep ? Measurement::sweep
                                                              : Measurement::race));
}

}  // namespace ks
