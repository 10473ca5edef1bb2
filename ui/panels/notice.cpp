#include "ui/panels/notice.hpp"

#include <utility>

#include "ui/style/widgets.hpp"

namespace ks {

void NoticePanel::draw(const Notice& notice, const Box& area, Edits& edits) {
  if (std::exchange(posted_, notice.posted) != notice.posted) shown_since_ = ImGui::GetTime();
  if (!notice.is_error && ImGui::GetTime() - shown_since_ > 6) {
    edits.emplace_back(edit::DismissNotice{});
  }
  ImGui::SetNextWindowPos({area.centre().x, area.min.y + scaled(10)}, ImGuiCond_Always, {0.5F, 0});
  ImGui::PushStyleColor(ImGuiCol_WindowBg, colour::field);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, scaled(5));
  ImGui::Begin("notice", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_AlwaysAutoResize |
                   ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing);
  ImGui::PushTextWrapPos(area.size().x * 0.75F);
  text(notice.text, notice.is_error ? colour::bad : colour::text);
  ImGui::PopTextWrapPos();
  ImGui::SameLine();
  if (ImGui::SmallButton("×")) edits.emplace_back(edit::DismissNotice{});
  ImGui::End();
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();
}

}  // namespace ks
