#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <utility>

#include "ui/panels/dialogs.hpp"
#include "ui/panels/figure_text.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

void FigureDialog::open() {
  is_opening_ = true;
  files_.show({{"pictures", {".png"}}});
}

void FigureDialog::choose_subject(const Frame& frame) {
  field_label("of");
  for (std::size_t i = 0; i < subject_names.size(); ++i) {
    const auto subject = static_cast<Subject>(i);
    if (i > 0) same_line_if_fits(button_width(subject_names.at(i)), scaled(2));
    if (toggle_button(subject_names.at(i), subject == figure_.subject)) figure_.subject = subject;
  }
  if (const std::string reason = why_no_figure(frame, figure_.subject); !reason.empty())
    paragraph("Not now: " + reason + '.', colour::overlay);
}

void FigureDialog::draw(const Frame& frame) {
  constexpr const char* title = "Save a figure";
  if (std::exchange(is_opening_, false)) ImGui::OpenPopup(title);
  if (!begin_dialog(title, {600, 520})) return;
  paragraph("The image as far as the window shows it, or one plot, alone and with a caption.");
  choose_subject(frame);
  field_label("size", "Width and height in pixels.");
  std::array sides{figure_.size.width, figure_.size.height};
  ImGui::InputInt2("##size", sides.data());
  figure_.size = {std::clamp(sides[0], smallest_picture.width, largest_picture_side),
                  std::clamp(sides[1], smallest_picture.height, largest_picture_side)};
  field_label("ground");
  if (const auto ground = switch_buttons({"dark", "light"}, figure_.is_light ? 1 : 0))
    figure_.is_light = *ground == 1;
  field_label("caption");
  ImGui::Checkbox("##has caption", &has_caption_);
  ImGui::SameLine();
  ImGui::SetNextItemWidth(-FLT_MIN);
  ImGui::BeginDisabled(!has_caption_);
  ImGui::InputTextWithHint("##caption", usual_caption(frame, figure_.subject).c_str(), &caption_);
  ImGui::EndDisabled();
  figure_.caption = has_caption_ ? caption_ : "";
  if (has_caption_ && caption_.empty()) figure_.caption.reset();

  files_.draw_path(false);
  const bool is_at_path = ImGui::IsItemDeactivated();
  files_.draw_items(1);

  const bool can_save = why_no_figure(frame, figure_.subject).empty();
  ImGui::BeginDisabled(!can_save);
  const bool saves = toggle_button("Save", true, scaled(90)) ||
                     (can_save && !is_at_path && ImGui::IsKeyPressed(ImGuiKey_Enter, false));
  ImGui::EndDisabled();
  if (saves) frame.edits.emplace_back(edit::SaveFigure{figure_, files_.folder()});
  ImGui::SameLine();
  if (is_cancelled() || saves) ImGui::CloseCurrentPopup();
  ImGui::SameLine();
  text_within("as kernelscope-figure-N.png, in this folder", colour::quiet);
  ImGui::EndPopup();
}

}  // namespace ks
