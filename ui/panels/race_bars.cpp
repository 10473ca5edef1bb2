// Every variant's measured time and verdict, as sorted bars.
#include <algorithm>
#include <cmath>
#include <format>

#include "ui/model/race_tables.hpp"
#include "ui/panels/panels.hpp"
#include "ui/style/widgets.hpp"

namespace ks {
namespace {

class BarScale {
 public:
  BarScale(const Race& race, bool is_log) : is_log_(is_log) {
    const auto take = [&](const Summary& time) {
      if (time.count == 0) return;
      least_ = std::min(least_, time.median / 2);
      most_ = std::max(most_, time.median);
    };
    for (const RaceRow& row : race.rows) take(row.time);
    take(race.copy);
    take(race.empty);
  }

  [[nodiscard]] float x_of(double time, const Box& bar) const {
    const double share =
        is_log_ ? std::log(time / least_) / std::log(most_ / least_) : time / most_;
    return std::round(
        std::lerp(bar.min.x + 1, bar.max.x, static_cast<float>(std::clamp(share, 0.0, 1.0))));
  }

 private:
  bool is_log_;
  double least_ = std::numeric_limits<double>::infinity();
  double most_ = 0;
};

void tick_box(const RaceFrame& frame, const Variant& variant, bool can_run) {
  bool is_ticked = can_run && !frame.measurements.plan.left_out.contains(&variant);
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {0, 0});
  ImGui::BeginDisabled(!can_run);
  if (ImGui::Checkbox("##ticked", &is_ticked)) {
    RacePlan plan = frame.measurements.plan;
    if (plan.left_out.erase(&variant) == 0) plan.left_out.insert(&variant);
    frame.edits.emplace_back(edit::ChangePlan{plan});
  }
  ImGui::EndDisabled();
  ImGui::PopStyleVar();
  tooltip("Whether it takes part in races and sweeps.");
  ImGui::SameLine();
}

// A clickable line with the variant's name. Returns the room under it for a bar.
Box begin_row(const RaceFrame& frame, const RaceRow& row, const std::string& details,
              bool is_live) {
  const Variant* variant = frame.chosen.variant_named(row.variant);
  const std::string obstacle =
      variant != nullptr ? frame.chosen.why_unavailable(*variant) : "it is not here";
  if (is_live && variant != nullptr) tick_box(frame, *variant, obstacle.empty());
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float width = ImGui::GetContentRegionAvail().x;
  const float line = ImGui::GetTextLineHeight();
  ImGui::PushStyleColor(ImGuiCol_Header, colour::field);
  if (ImGui::Selectable("", is_live && variant == frame.chosen.variant,
                        obstacle.empty() ? 0 : ImGuiSelectableFlags_Disabled,
                        {0, line + scaled(8)})) {
    frame.choose(row);
  }
  ImGui::PopStyleColor();
  tooltip((variant != nullptr ? variant->idea : row.variant) + details +
          (obstacle.empty() ? "" : "\n\nUnavailable: " + obstacle + '.'));
  ImGui::SetCursorScreenPos(corner);
  text(row.variant, obstacle.empty() || !is_live ? colour::text : colour::absent);
  return {corner + ImVec2{0, line + scaled(3)}, corner + ImVec2{width, line + scaled(7)}};
}

void end_row(const Box& bar) {
  ImGui::SetCursorScreenPos(bar.min);
  ImGui::Dummy(bar.size() + ImVec2{0, scaled(1)});
}

std::string details_of(const Race& race, const RaceRow& row) {
  const Summary& time = row.time;
  std::string details = row.verdict.reason.empty() ? "" : "\n\n" + row.verdict.reason;
  if (!row.is_timed()) return details;
  details += std::format("\n\n{}Quartiles {} and {} of {} batches, {} cache.",
                         row.block ? "Block " + block_text(*row.block) + ". " : "",
                         time_text(time.lower_quartile), time_text(time.upper_quartile), time.count,
                         name_of(row.cache));
  return race.is_tie(row) ? details + " A tie: the difference is within the noise." : details;
}

void draw_bar(const Box& bar, const BarScale& scale, const Race& race, const RaceRow& row,
              ImU32 ink) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(bar.min, {scale.x_of(row.time.median, bar), bar.max.y}, ink, scaled(2));
  const auto mark = [&](const Summary& limit, ImU32 mark_ink) {
    if (limit.count == 0) return;
    const float x = scale.x_of(limit.median, bar);
    draw.AddRectFilled({x - scaled(2), bar.min.y - scaled(2)}, {x, bar.max.y + scaled(2)},
                       mark_ink);
  };
  if ((row.backend == Backend::cuda) == race.used_card()) mark(race.empty, colour::text);
  mark(row.backend == Backend::cuda ? race.copy : race.host_copy, colour::overlay);
}

void draw_measured(const RaceFrame& frame, const Shown& shown, const RaceRow& row,
                   const BarScale& scale) {
  const Race& race = shown.races->front();
  const Box bar =
      begin_row(frame, row, details_of(race, row), shown.recording == nullptr && !frame.is_figure);
  ImGui::SameLine();
  if (row.verdict.outcome != Outcome::matches) {
    text(name_of(row.verdict.outcome), colour_of(row.verdict.outcome));
  } else if (row.pitfall) {
    text("pitfall", colour::bad);
  } else {
    text("✓ " + rank_text(race, row), colour::good);
  }
  if (row.is_timed()) {
    text_at_right(time_text(row.time.median), shown.is_current ? colour::text : colour::quiet);
    draw_bar(bar, scale, race, row,
             !shown.is_current              ? colour::raised
             : !row.may_rank()              ? colour::bad
             : shown.recording != nullptr   ? colour::recorded
             : row.backend == Backend::cuda ? colour::accent
                                            : colour::quiet);
  }
  end_row(bar);
}

void draw_unmeasured(const RaceFrame& frame, const Variant& variant) {
  const Box bar = begin_row(frame, {variant.name}, "", true);
  const bool needs_card = variant.backend == Backend::cuda && !frame.chosen.machine->card;
  text_at_right(needs_card        ? "needs a card"
                : variant.pitfall ? "pitfall"
                                  : name_of(variant.backend),
                needs_card ? colour::absent : colour::quiet);
  end_row(bar);
}

void draw_footnote(const Race& race) {
  if (race.copy.count == 0) return;
  text(std::format("| {} {}", race.used_card() ? "copy" : "memcpy", time_text(race.copy.median)),
       colour::overlay);
  ImGui::SameLine();
  text("| empty " + time_text(race.empty.median));
  paragraph(std::format("Medians, {} cache. = marks a tie.", name_of(race.cache)));
  if (!race.conditions.reference.empty()) paragraph(reference_sentence(race.conditions));
  for (const std::string& warning : race.warnings) paragraph(warning, colour::overlay);
}

}  // namespace

void draw_race_bars(const RaceFrame& frame, const Shown& shown) {
  const Race* race = shown.races != nullptr ? &shown.races->front() : nullptr;
  if (race != nullptr) {
    draw_provenance(frame, shown);
    const BarScale scale(*race, frame.view.has_log_bars);
    for (int index = 0; const RaceRow& row : race->rows) {
      ImGui::PushID(index++);
      draw_measured(frame, shown, row, scale);
      ImGui::PopID();
    }
  }
  for (const Variant* variant : frame.chosen.variants) {
    if (shown.recording != nullptr || frame.is_figure ||
        (race != nullptr && race->row(variant->name) != nullptr))
      continue;
    ImGui::PushID(variant);
    draw_unmeasured(frame, *variant);
    ImGui::PopID();
  }
  if (race != nullptr) draw_footnote(*race);
}

}  // namespace ks
