// Every variant's measured time and verdict, as sorted bars.
#include <algorithm>
#include <cmath>
#include <format>

#include "ui/panels/panels.hpp"
#include "ui/widgets.hpp"

namespace ks {
namespace {

// Times span many powers of ten, so bars are logarithmic, from half the least to the most.
struct BarScale {
  double least = std::numeric_limits<double>::infinity();
  double most = 0;

  explicit BarScale(const std::vector<RaceRow>& rows) {
    for (const RaceRow& row : rows) {
      if (row.time.count == 0) continue;
      least = std::min(least, row.time.median / 2);
      most = std::max(most, row.time.median);
    }
  }
  [[nodiscard]] float share(double time) const {
    return static_cast<float>(std::log(time / least) / std::log(most / least));
  }
};

// A clickable line with the variant's name, and room under it for a bar.
Box begin_row(const Frame& frame, const Variant& variant, const std::string& details) {
  const std::string obstacle = why_unavailable(frame.scene, variant);
  const ImVec2 start = ImGui::GetCursorPos();
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  const float line = ImGui::GetTextLineHeight();
  ImGui::PushID(&variant);
  ImGui::PushStyleColor(ImGuiCol_Header, colour::field);
  if (ImGui::Selectable("", &variant == frame.scene.variant,
                        obstacle.empty() ? 0 : ImGuiSelectableFlags_Disabled,
                        {0, line + scaled(8)})) {
    frame.edits.emplace_back(edit::ChooseVariant{&variant});
  }
  ImGui::PopStyleColor();
  ImGui::PopID();
  tooltip(variant.idea + details + (obstacle.empty() ? "" : "\n\nUnavailable: " + obstacle + '.'));
  ImGui::SetCursorPos(start);
  text(variant.name, obstacle.empty() ? colour::text : colour::absent);
  return {corner + ImVec2{0, line + scaled(3)}, corner + ImVec2{width, line + scaled(7)}};
}

void end_row(const Box& bar) {
  ImGui::SetCursorScreenPos(bar.min);
  ImGui::Dummy(bar.size() + ImVec2{0, scaled(1)});
}

void draw_measured(const Frame& frame, const RaceRow& row, const BarScale& scale, bool is_current) {
  const Summary& time = row.time;
  std::string details = row.verdict.reason.empty() ? "" : "\n\n" + row.verdict.reason;
  if (time.count > 0) {
    details += std::format("\n\n{}: quartiles {} and {} of {} batches, {} cache",
                           variant_text(*row.variant, row.block), time_text(time.lower_quartile),
                           time_text(time.upper_quartile), time.count, name_of(row.cache));
  }
  const Box bar = begin_row(frame, *row.variant, details);
  const bool matches = row.verdict.outcome == Outcome::matches;
  const std::string verdict = row.is_ranked() ? "✓"
                              : matches       ? "pitfall"
                                              : std::string(name_of(row.verdict.outcome));
  ImGui::SameLine();
  text(verdict, matches && !row.is_ranked() ? colour::bad : colour_of(row.verdict.outcome));
  if (time.count > 0) {
    text_at_right(time_text(time.median), is_current ? colour::text : colour::quiet);
    const ImU32 ink = !is_current                             ? colour::raised
                      : !row.is_ranked()                      ? colour::bad
                      : row.variant->backend == Backend::cuda ? colour::accent
                                                              : colour::quiet;
    ImGui::GetWindowDrawList()->AddRectFilled(
        bar.min, {bar.min.x + bar.size().x * scale.share(time.median), bar.max.y}, ink, scaled(2));
  }
  end_row(bar);
}

void draw_unmeasured(const Frame& frame, const Variant& variant) {
  const Box bar = begin_row(frame, variant, "");
  const bool needs_card = variant.backend == Backend::cuda && !frame.scene.machine->card;
  text_at_right(needs_card        ? "needs a card"
                : variant.pitfall ? "pitfall"
                                  : name_of(variant.backend),
                needs_card ? colour::absent : colour::quiet);
  end_row(bar);
}

std::string footnote(const Race& race) {
  if (!race.used_card)
    return std::format("Medians on a log scale.\nmemcpy {}", time_text(race.copy.median));
  return std::format("Medians on a log scale, {} cache.\nCopy {} · empty kernel {}",
                     name_of(race.cache), time_text(race.copy.median),
                     time_text(race.empty.median));
}

}  // namespace

void draw_race(const Frame& frame) {
  const Scene& scene = frame.scene;
  heading("Race");
  const std::string label =
      scene.race_progress ? std::format("Stop measuring ({})", percent_text(*scene.race_progress))
                          : "Measure every variant (R)";
  ImGui::BeginDisabled(!scene.task);
  if (toggle_button((label + "###race").c_str(), true, -FLT_MIN))
    frame.edits.emplace_back(edit::ToggleRace{});
  ImGui::EndDisabled();

  const std::vector<RaceRow> rows = scene.race ? scene.race->rows : std::vector<RaceRow>{};
  const bool is_current = scene.race && scene.task && scene.race->task->input == scene.input &&
                          scene.race->task->settings == scene.task->settings;
  if (scene.race && !is_current)
    paragraph("Out of date: measured with other settings.", colour::overlay);
  ImGui::Spacing();
  const BarScale scale(rows);
  for (const RaceRow& row : rows) draw_measured(frame, row, scale, is_current);
  for (const Variant& variant : scene.filter->variants) {
    if (std::ranges::find(rows, &variant, &RaceRow::variant) == rows.end())
      draw_unmeasured(frame, variant);
  }
  if (scene.race) paragraph(footnote(*scene.race));
  if (!scene.machine->card)
    paragraph("CUDA variants are greyed out: " + scene.machine->why_no_card + '.');
}

}  // namespace ks
