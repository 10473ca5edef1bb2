// The overlay on the canvas: what ran, how long it took, and whether it was right.
#include <algorithm>
#include <cmath>
#include <format>

#include "ui/panels/findings.hpp"
#include "ui/panels/panels.hpp"
#include "ui/style/widgets.hpp"

namespace ks {
namespace {

struct State {
  std::string words;
  ImU32 ink;
  std::string detail;
};

// The first finding, with its first sentence unless the source tab is showing that.
State state_of_findings(const ImageFrame& frame) {
  const Live& live = frame.live;
  const std::vector<Finding>& findings = live.diagnosis->findings;
  const Finding& first = findings.front();
  const bool has_failed = live.diagnosis->is_stopped || !live.problem.empty();
  State state{std::format("{}: {}", has_failed ? "failed" : "differs", finding_label(first)),
              colour::bad};
  if (findings.size() > 1) state.words += std::format(", and {} more", findings.size() - 1);
  state.detail = live.problem;
  if (!state.detail.empty() || frame.view.explains()) return state;
  state.detail = first_sentence(first.message);
  if (first.pixel) state.detail += "\nG goes to " + output_text(*first.pixel, frame.chosen) + '.';
  return state;
}

State state_of(const Live& live, const Chosen& chosen) {
  if (!live.problem.empty()) return {live.problem, colour::bad};
  if (live.is_held && !(live.is_current && live.verdict))
    return {"waiting until the measuring is over", colour::quiet};
  if (!live.is_current && (live.run_progress || !live.result)) {
    return {std::format("{}{} {}", live.result ? "out of date · " : "",
                        chosen.is_simulated() ? "simulating" : "computing",
                        percent_text(live.run_progress.value_or(0))),
            colour::overlay};
  }
  if (!live.verdict) {
    return {"comparing with the reference " +
                (live.check_progress ? percent_text(*live.check_progress) : "…"),
            colour::quiet};
  }
  const Verdict& verdict = *live.verdict;
  if (chosen.variant == chosen.filter->own_reference && verdict.outcome == Outcome::matches)
    return {"is the reference for this filter", colour::quiet};
  // A tick beside a surface would be read as saying that it is the true one.
  if (verdict.outcome == Outcome::matches && chosen.finds_surface())
    return {"the kernel equals the reference; the surface may still be wrong", colour::quiet};
  if (verdict.outcome == Outcome::matches)
    return {"✓ equals the reference" + (verdict.reason.empty() ? "" : ", " + verdict.reason),
            colour::good};
  return {(verdict.outcome == Outcome::differs ? "differs: " : "not checked: ") + verdict.reason,
          colour_of(verdict.outcome)};
}

std::string launches_text(const Result& result) {
  std::string lines;
  for (const auto& [kernel, microseconds] : result.launch_times)
    lines += std::format("{}{}  {}", lines.empty() ? "" : "\n", time_text(microseconds), kernel);
  return lines;
}

std::string treatments_text(const Review& review) {
  std::string lines;
  for (const auto& [parameter, description] : review.treatments)
    lines += std::format("{}{}: {}", lines.empty() ? "" : "\n", parameter, description);
  return lines;
}

const char* manner_of(const ImageFrame& frame, const Request& shown, bool has_run, bool is_stale) {
  if (shown.simulation) return is_stale ? "  simulated, last good version" : "  simulated";
  if (is_stale) return "  last good version";
  if (!has_run) return "";
  return frame.chosen.is_paused || frame.live.is_held ? "  paused" : "  live";
}

}  // namespace

ImVec2 draw_run_summary(const ImageFrame& frame, const Kernels& kernels, ImVec2 place,
                        ImVec2 anchor) {
  const Live& live = frame.live;
  const Chosen& chosen = frame.chosen;
  // The picture of an earlier run stays, but its time must not stand beside another's failure, or
  // beside a simulation's progress.
  const bool is_about_chosen = !live.problem.empty() || !live.diagnosis->findings.empty() ||
                               (chosen.is_simulated() && live.run_progress);
  const bool has_run = live.result && (live.is_current || !is_about_chosen);
  const Request shown = has_run ? live.result->request() : chosen.request();
  const std::optional<double> time = has_run ? live.microseconds() : std::nullopt;
  const std::string title =
      variant_text(*shown.variant, shown.block) + (time ? "   " + time_text(*time) : "");
  const bool is_stale = std::ranges::any_of(kernels.files, [&](const KernelFile& file) {
    return file.has_errors && std::ranges::count(file.versions, shown.variant) > 0;
  });
  const char* kind = manner_of(frame, shown, has_run, is_stale);
  State state =
      live.diagnosis->findings.empty() ? state_of(live, chosen) : state_of_findings(frame);
  if (state.detail.empty() && time) state.detail = launches_text(*live.result);
  if (const SharedReview& review = frame.surfaces.reviewed.review; review && state.detail.empty())
    state.detail = treatments_text(*review);

  ImFont* strong = font(Font::strong);
  const float size = ImGui::GetFontSize();
  const float title_size = std::round(1.2F * size);
  const float wrap = std::max(std::min(scaled(420), ImGui::GetWindowWidth() - scaled(44)), 1.0F);
  const ImVec2 padding{scaled(10), scaled(7)};
  const float title_width = strong->CalcTextSizeA(title_size, FLT_MAX, 0, title.c_str()).x;
  const ImVec2 state_size = ImGui::CalcTextSize(state.words.c_str(), nullptr, false, wrap);
  const ImVec2 detail_size =
      state.detail.empty()
          ? ImVec2{}
          : ImGui::CalcTextSize(state.detail.c_str(), nullptr, false, wrap) + ImVec2{0, scaled(2)};
  const ImVec2 inner{std::max({title_width + ImGui::CalcTextSize(kind).x, state_size.x,
                               detail_size.x, scaled(200)}),
                     title_size + scaled(3) + state_size.y + detail_size.y};
  const ImVec2 corner = place - (inner + padding * 2) * anchor;
  const ImVec2 end = corner + inner + padding * 2;

  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(corner, end, colour::veil, scaled(5));
  draw.AddText(strong, title_size, corner + padding, colour::text, title.c_str());
  draw.AddText(corner + padding + ImVec2{title_width, title_size - size - 1},
               is_stale           ? colour::overlay
               : shown.simulation ? colour::accent
                                  : colour::quiet,
               kind);
  draw.AddText(nullptr, 0, corner + padding + ImVec2{0, title_size + scaled(3)}, state.ink,
               state.words.c_str(), nullptr, wrap);
  draw.AddText(nullptr, 0, corner + padding + ImVec2{0, title_size + scaled(5) + state_size.y},
               colour::text, state.detail.c_str(), nullptr, wrap);
  if (live.run_progress) {
    const float reached = std::lerp(corner.x, end.x, static_cast<float>(*live.run_progress));
    draw.AddRectFilled({corner.x, end.y - scaled(2)}, {reached, end.y}, colour::overlay);
  }
  return end - corner;
}

}  // namespace ks
