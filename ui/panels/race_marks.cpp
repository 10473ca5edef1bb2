#include "ui/panels/race_marks.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "ui/model/race_tables.hpp"
#include "ui/style/widgets.hpp"

namespace ks {
namespace {

float x_of(double time, const BarScale& scale, const Box& track) {
  return std::round(std::lerp(track.min.x + 1, track.max.x, scale.share_of(time)));
}

}  // namespace

void draw_bar(const Box& track, const BarScale& scale, const Shown& shown, const RaceRow& row) {
  const Race& race = shown.races->front();
  const bool is_wrong = row.pitfall || row.verdict.outcome == Outcome::differs;
  const ImU32 ink = !shown.is_current              ? colour::raised
                    : is_wrong                     ? colour::bad
                    : shown.recording != nullptr   ? colour::recorded
                    : row.backend == Backend::cuda ? colour::accent
                                                   : colour::quiet;
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(track.min, {x_of(row.time.median, scale, track), track.max.y}, ink, scaled(2));
  const auto mark = [&](const Summary& limit, ImU32 mark_ink) {
    if (limit.count == 0) return;
    const float x = x_of(limit.median, scale, track);
    draw.AddRectFilled({x - scaled(2), track.min.y - scaled(2)}, {x, track.max.y + scaled(2)},
                       mark_ink);
  };
  if ((row.backend == Backend::cuda) == race.used_card()) mark(race.empty, colour::text);
  mark(row.backend == Backend::cuda ? race.copy : race.host_copy, colour::overlay);
}

float time_axis_height() {
  return ImGui::GetTextLineHeight() + scaled(5);
}

void draw_time_axis(const Box& bars, const BarScale& scale) {
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  const float top = bars.min.y;
  draw.AddRectFilled({bars.min.x, top - scaled(1)}, {bars.max.x, top}, colour::absent);
  float free_from = -FLT_MAX;
  for (const TimeTick& tick : scale.ticks(static_cast<int>(bars.size().x / scaled(46)))) {
    const float x = x_of(tick.microseconds, scale, bars);
    draw.AddRectFilled({x - scaled(1), top}, {x, bars.max.y}, colour::field);
    draw.AddRectFilled({x - scaled(1), top - scaled(4)}, {x, top}, colour::absent);
    const float width = ImGui::CalcTextSize(tick.label.c_str()).x;
    const float left =
        std::max(std::min(x - width / 2, bars.max.x - width), bars.min.x - scaled(4));
    if (left < free_from) continue;
    ImGui::SetCursorScreenPos({left, top - time_axis_height()});
    text(tick.label, colour::quiet);
    free_from = left + width + scaled(4);
  }
}

Standing standing_of(const RaceFrame& frame, const Shown& shown, const RaceRow& row) {
  const Race& race = shown.races->front();
  const Outcome outcome = row.verdict.outcome;
  const std::string star = row.smaller_case.empty() ? "" : "*";
  if (row.pitfall && outcome == Outcome::matches) return {"pitfall" + star, colour::bad};
  if (outcome != Outcome::matches && outcome != Outcome::unchecked)
    return {std::string(name_of(outcome)) + star, colour_of(outcome)};
  if (row.variant == race.conditions.reference || row.variant == "cpu-reference")
    return {"reference" + star, colour::quiet};
  if (outcome == Outcome::unchecked) return {"unchecked" + star, colour::quiet};

  const Variant* variant =
      shown.recording == nullptr ? frame.chosen.variant_named(row.variant) : nullptr;
  const KernelFile* file = variant != nullptr ? frame.kernels.file_of(*variant) : nullptr;
  if (file != nullptr && file->has_errors) return {"old" + star, colour::quiet};
  return {"✓ " + rank_text(race, row) + star, shown.is_current ? colour::good : colour::quiet};
}

void draw_race_notes(const Race& race) {
  if (std::ranges::any_of(race.rows, [](const RaceRow& row) { return !row.smaller_case.empty(); }))
    paragraph("* Simulated on a smaller case, to keep to the budget.");
  if (!race.conditions.reference.empty()) paragraph(reference_sentence(race.conditions));
  if (race.copy.count == 0) return;
  const bool has_both = race.used_card() && race.host_copy.count > 0;
  text(std::format("| {} {}", race.used_card() ? "copy" : "memcpy", time_text(race.copy.median)),
       colour::overlay);
  if (has_both) next_text("| memcpy " + time_text(race.host_copy.median), colour::overlay);
  next_text("| empty " + time_text(race.empty.median));
  const bool has_tie =
      std::ranges::any_of(race.rows, [&](const RaceRow& row) { return race.is_tie(row); });
  next_text(std::format("Medians, {} cache{}.{}", name_of(race.cache),
                        has_both && race.cache == Cache::cold ? " (warm on the CPU)" : "",
                        has_tie ? " A rank with = is shared." : ""),
            colour::quiet);
  for (const std::string& warning : race.warnings) next_text(warning, colour::overlay);
}

}  // namespace ks
