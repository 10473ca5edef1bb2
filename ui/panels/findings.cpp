#include "ui/panels/findings.hpp"

#include <algorithm>
#include <filesystem>
#include <format>

#include "gpu/user/user_kernel.hpp"
#include "ui/style/widgets.hpp"

namespace ks {
namespace {

struct MarkedLine {
  SourceLine place;
  const char* role;  // empty for the finding's own line
};

std::vector<MarkedLine> marked_lines(const Finding& finding) {
  std::vector<MarkedLine> lines{{finding.place, ""}};
  if (finding.other_place && finding.other_place != finding.place) {
    lines.push_back({*finding.other_place, finding.kind == Finding::Kind::race
                                               ? "the other access"
                                               : "others wait here"});
    std::ranges::sort(lines, {}, &MarkedLine::place);
  }
  for (const SourceLine& caller : finding.via) lines.push_back({caller, "called from here"});
  return lines;
}

// Without its indentation. Empty for our own variants, whose text is not in the program.
std::string code_at(const SourceLine& place, const UserKernel* kernel) {
  if (kernel == nullptr) return {};
  for (const SourceFile& file : kernel->source()) {
    if (std::filesystem::path(file.path).lexically_normal() !=
        std::filesystem::path(place.file).lexically_normal())
      continue;
    const std::string line = diagnostic_at(file, place.line, {}).source_line;
    return line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
  }
  return {};
}

void draw_marked_line(const MarkedLine& line, const Finding& finding, const UserKernel* kernel) {
  const bool is_own = *line.role == '\0';
  const std::string code = code_at(line.place, kernel);
  const bool is_elsewhere = line.place.file != finding.place.file || code.empty();
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float right = corner.x + ImGui::GetContentRegionAvail().x;

  // The plate is drawn behind the words, once their height is known.
  draw.ChannelsSplit(2);
  draw.ChannelsSetCurrent(1);
  ImGui::SetCursorScreenPos(corner + ImVec2{scaled(10), scaled(2)});
  ImGui::BeginGroup();
  text(is_elsewhere ? line_label(line.place) : std::format("{:3}", line.place.line),
       is_own ? colour::bad : colour::quiet, Font::number);
  ImGui::SameLine(0, scaled(12));
  ImGui::PushTextWrapPos(ImGui::GetCursorPosX() + right - ImGui::GetCursorScreenPos().x -
                         ImGui::CalcTextSize(line.role).x - scaled(16));
  text(code, colour::text, Font::number);
  ImGui::PopTextWrapPos();
  ImGui::SameLine(0, code.empty() ? 0
                                  : right - ImGui::GetItemRectMax().x -
                                        ImGui::CalcTextSize(line.role).x - scaled(8));
  text(line.role, colour::quiet);
  ImGui::EndGroup();
  const float foot = ImGui::GetItemRectMax().y + scaled(2);
  draw.ChannelsSetCurrent(0);
  draw.AddRectFilled(corner, {right, foot}, colour::canvas);
  if (is_own) draw.AddRectFilled(corner, {right, foot}, colour::faded(colour::bad, 34));
  draw.AddRectFilled(corner, {corner.x + scaled(3), foot}, is_own ? colour::bad : colour::absent);
  draw.ChannelsMerge();
  ImGui::SetCursorScreenPos({corner.x, foot});
}

// For a surface, where the kernel put it in that column.
Pixel pixel_of(const std::array<int, 2>& spoiled, const ImageFrame& frame) {
  if (!frame.chosen.finds_surface() || !frame.live.result) return {spoiled[0], spoiled[1]};
  const int height = frame.input.current->stored->height();
  const Plane<const i32> rows = frame.live.result->output->plane<i32>();
  const int row = rows(rows.clamp_x(spoiled[0]), 0);
  return {spoiled[0], row >= 0 && row < height ? row : height / 2};
}

void go_to(Pixel pixel, const ImageFrame& frame) {
  ViewState& view = frame.view;
  view.focus = pixel;
  view.is_pinned = true;
  if (frame.chosen.view == "input") frame.edits.emplace_back(edit::ChooseView{"output"});
  if (!frame.input.current->is_series() || frame.chosen.view == "difference")
    view.wanted_zoom = std::max(view.camera.zoom, scaled(12));
}

void draw_finding(const Finding& finding, const ImageFrame& frame) {
  const UserKernel* kernel = frame.chosen.variant->user;
  text(name_of(finding.kind), colour::bad, Font::strong);
  ImGui::SameLine();
  text(line_label(finding.place));
  tooltip(finding.place.file);
  if (finding.pixel) {
    const std::string label = "Go to " + spoiled_text(finding, frame.chosen);
    same_line_if_fits(button_width(label.c_str()));
    if (ImGui::SmallButton(label.c_str())) go_to(pixel_of(*finding.pixel, frame), frame);
    tooltip("An output that this spoils. G goes there too.");
  }
  const std::vector<MarkedLine> lines = marked_lines(finding);
  if (kernel != nullptr || lines.size() > 1) {
    for (const MarkedLine& line : lines) {
      // With no code to show, the heading has said all of the finding's own line.
      if (kernel != nullptr || *line.role != '\0') draw_marked_line(line, finding, kernel);
    }
    ImGui::Dummy({});
  }
  paragraph(finding.message, colour::text);
}

}  // namespace

std::string spoiled_text(const Finding& finding, const Chosen& chosen) {
  if (!finding.pixel || !chosen.task) return {};
  const auto [x, y] = *finding.pixel;
  return chosen.task->input->is_series() ? std::format("value {}", x)
         : chosen.finds_surface()        ? std::format("column {}", x)
                                         : std::format("pixel ({}, {})", x, y);
}

void go_to_spoiled_pixel(const ImageFrame& frame) {
  std::vector<Pixel> pixels;
  for (const Finding& finding : frame.live.diagnosis->findings) {
    if (!finding.pixel) continue;
    const Pixel pixel = pixel_of(*finding.pixel, frame);
    if (std::ranges::count(pixels, pixel) == 0) pixels.push_back(pixel);
  }
  if (pixels.empty()) return;
  const auto at = std::ranges::find(pixels, frame.focus());
  go_to(frame.view.is_pinned && pixels.end() - at > 1 ? at[1] : pixels.front(), frame);
}

void draw_findings(const ImageFrame& frame) {
  const Diagnosis& diagnosis = *frame.live.diagnosis;
  for (int index = 0; const Finding& finding : diagnosis.findings) {
    ImGui::PushID(index++);
    ImGui::Separator();
    draw_finding(finding, frame);
    ImGui::PopID();
  }
  if (!diagnosis.note.empty()) paragraph(diagnosis.note + '.', colour::overlay);
  if (diagnosis.findings.empty() && diagnosis.note.empty() && frame.live.is_current &&
      (frame.chosen.is_simulated() || frame.chosen.variant->user != nullptr)) {
    paragraph(std::format("The simulator found no mistake in {}, on {}.",
                          frame.chosen.variant->name,
                          frame.chosen.is_simulated() ? "this input" : "a small case"));
  }
}

void draw_printed(const Diagnosis& diagnosis) {
  if (diagnosis.printed.empty()) return;
  heading("printf");
  // Unwrapped, so that only the lines in sight are laid out.
  text(diagnosis.printed, colour::text, Font::number);
}

}  // namespace ks
