#include <algorithm>
#include <utility>

#include "gpu/plan/declaration.hpp"
#include "ui/panels/dialogs.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

void KernelDialog::open(const Filter& filter) {
  is_opening_ = true;
  files_.show({{"kernels", {".cu", ".cuh"}}});
  choose(std::ranges::count(contract_filters(), filter.name) > 0 ? filter.name : "sobel");
}

void KernelDialog::choose(const std::string& filter) {
  kernel_ = {filter, "my_" + (filter == "custom" ? "filter" : filter) + ".cu"};
}

void KernelDialog::draw(Edits& edits) {
  constexpr const char* title = "New kernel";
  if (std::exchange(is_opening_, false)) ImGui::OpenPopup(title);
  if (!begin_dialog(title, {560, 460})) return;
  paragraph(
      "Writes a short, correct kernel to start from, and runs it each time you save it. "
      "custom is a new filter with sliders of its own. No file is overwritten.");
  field_label("filter");
  if (begin_combo("##filter", kernel_.filter)) {
    std::vector<std::string> names = contract_filters();
    names.emplace_back("custom");
    for (const std::string& name : names) {
      if (selectable(name, name == kernel_.filter)) choose(name);
    }
    ImGui::EndCombo();
  }
  files_.draw_path(false);
  files_.draw_items(2);
  const bool is_entered = files_.draw_name(kernel_.path, true);
  const bool writes = toggle_button("Write", true, scaled(90)) || is_entered;
  if (writes) edits.emplace_back(edit::NewKernel{kernel_.filter, files_.folder() / kernel_.path});
  ImGui::SameLine();
  if (is_cancelled() || writes) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

}  // namespace ks
