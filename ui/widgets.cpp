#include "ui/widgets.hpp"

#include <algorithm>
#include <cmath>
#include <format>

namespace ks {

void text(std::string_view words, ImU32 ink, Font face) {
  ImGui::PushStyleColor(ImGuiCol_Text, ink);
  ImGui::PushFont(font(face), 0);
  ImGui::TextUnformatted(std::string(words).c_str());
  ImGui::PopFont();
  ImGui::PopStyleColor();
}

void paragraph(std::string_view words, ImU32 ink) {
  ImGui::PushTextWrapPos();
  text(words, ink);
  ImGui::PopTextWrapPos();
}

void text_at_right(std::string_view words, ImU32 ink) {
  ImGui::SameLine();
  const float room =
      ImGui::GetContentRegionAvail().x - ImGui::CalcTextSize(std::string(words).c_str()).x;
  ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(room, 0.0F));
  text(words, ink);
}

void heading(const char* title) {
  ImGui::PushFont(font(Font::strong), 0);
  ImGui::SeparatorText(title);
  ImGui::PopFont();
}

void tooltip(std::string_view words) {
  if (words.empty() || ImGui::IsAnyItemActive() ||
      !ImGui::IsItemHovered(ImGuiHoveredFlags_ForTooltip) || !ImGui::BeginTooltip())
    return;
  ImGui::PushTextWrapPos(scaled(380));
  text(words);
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
}

void field_label(std::string_view label, std::string_view help, float spare) {
  ImGui::AlignTextToFramePadding();
  text(label, colour::quiet);
  tooltip(help);
  ImGui::SameLine(scaled(88));
  ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - spare);
}

bool toggle_button(const char* label, bool is_on, float width) {
  ImGui::PushStyleColor(ImGuiCol_Button, is_on ? colour::chosen : colour::field);
  ImGui::PushStyleColor(ImGuiCol_ButtonHovered, is_on ? colour::chosen : colour::raised);
  const bool clicked = ImGui::Button(label, {width, 0});
  ImGui::PopStyleColor(2);
  return clicked;
}

void plate(ImVec2 place, ImVec2 anchor, const std::string& words, ImU32 ink) {
  const ImVec2 padding{scaled(8), scaled(4)};
  const ImVec2 size = ImGui::CalcTextSize(words.c_str()) + padding * 2;
  const ImVec2 corner = place - size * anchor;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(corner, corner + size, colour::veil, scaled(4));
  draw.AddText(corner + padding, ink, words.c_str());
}

ImU32 colour_of(Outcome outcome) {
  return outcome == Outcome::matches   ? colour::good
         : outcome == Outcome::refused ? colour::quiet
                                       : colour::bad;
}

std::string percent_text(double fraction) {
  return std::format("{:.0f}%", 100 * std::clamp(fraction, 0.0, 1.0));
}

std::string sample_text(double value, SampleType type) {
  return is_float(type) ? std::format("{:.6g}", value) : number_text(value);
}

std::string block_text(Block block) {
  return std::format("{}×{}", block.width, block.height);
}

std::string variant_text(const Variant& variant, Block block) {
  return variant.has_block() ? variant.name + ' ' + block_text(block) : variant.name;
}

}  // namespace ks
