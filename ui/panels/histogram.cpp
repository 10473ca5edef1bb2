// The values that the threshold cuts, and the threshold as a line to drag.
#include <algorithm>
#include <cmath>

#include "ui/panels/panels.hpp"
#include "ui/style/widgets.hpp"

namespace ks {
namespace {

// The fullest of the bins under each of `count` bars, so that no bar is taller for having more.
std::vector<float> bar_heights(const Levels& levels, int count) {
  const Histogram& histogram = levels.histogram;
  const auto bin_at = [&](int bar) {
    const double value = std::lerp(levels.range.low, levels.range.high, 1.0 * bar / count);
    return static_cast<std::size_t>(std::max((value - histogram.start) / histogram.bin_width, 0.0));
  };
  std::vector<float> heights(static_cast<std::size_t>(count));
  for (int bar = 0; float& height : heights) {
    const std::size_t first = bin_at(bar++);
    const std::size_t end = std::min(std::max(bin_at(bar) + (bar == count ? 1 : 0), first + 1),
                                     histogram.counts.size());
    u64 fullest = 0;
    for (std::size_t bin = first; bin < end; ++bin)
      fullest = std::max(fullest, histogram.counts[bin]);
    height = std::log1p(static_cast<float>(fullest));
  }
  const float tallest = std::max(std::ranges::max(heights), 1e-9F);
  for (float& height : heights) height /= tallest;
  return heights;
}

void drag_threshold(const ImageFrame& frame, const Param& param, const Box& box,
                    const Range& range) {
  if (ImGui::IsItemHovered() || ImGui::IsItemActive())
    ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  tooltip("Drag to set the threshold.");
  if (!ImGui::IsItemActive()) return;
  const double share = std::clamp((ImGui::GetMousePos().x - box.min.x) / box.size().x, 0.0F, 1.0F);
  const double level = std::lerp(range.low, range.high, share);
  frame.edits.emplace_back(edit::SetValue{
      param.key, {is_float(frame.input.current->grey->type()) ? level : std::round(level)}});
}

}  // namespace

void draw_histogram(const ImageFrame& frame) {
  ImGui::InvisibleButton("histogram",
                         {std::max(ImGui::GetContentRegionAvail().x, scaled(8)), scaled(68)});
  const Box box = frame.view.histogram = {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
  ImDrawList& draw = *ImGui::GetWindowDrawList();
  draw.AddRectFilled(box.min, box.max, colour::canvas, scaled(4));
  if (!frame.derived.levels) {
    ImGui::NewLine();
    return;
  }

  const Levels& levels = *frame.derived.levels;
  if (const Param* param = frame.chosen.filter->threshold())
    drag_threshold(frame, *param, box, levels.range);
  const std::optional<double> threshold = frame.chosen.threshold();
  const double share =
      threshold ? (*threshold - levels.range.low) / (levels.range.high - levels.range.low) : 2;
  const float cut = box.min.x + box.size().x * static_cast<float>(std::clamp(share, 0.0, 1.0));
  const float bar = scaled(3);
  for (float x = box.min.x;
       const float height : bar_heights(levels, static_cast<int>(box.size().x / bar))) {
    draw.AddRectFilled({x, box.max.y - height * (box.size().y - scaled(6))}, {x + bar, box.max.y},
                       x >= cut ? colour::accent : colour::chosen);
    x += bar;
  }
  if (threshold) {
    draw.AddRectFilled({cut - scaled(1), box.min.y}, {cut + scaled(1), box.max.y}, colour::overlay);
    draw.AddCircleFilled({cut, box.min.y + scaled(5)}, scaled(5), colour::overlay);
  }

  const SampleType type = frame.input.current->grey->type();
  const char* caption = levels.are_outputs ? "strength (log count)" : "samples (log count)";
  text(sample_text(levels.range.low, type), colour::quiet);
  // Long numbers leave the caption no room.
  if (const float left = (box.size().x - ImGui::CalcTextSize(caption).x) / 2;
      ImGui::GetItemRectSize().x < left) {
    ImGui::SameLine(ImGui::GetCursorStartPos().x + left);
    text(caption, colour::quiet);
  }
  text_at_right(sample_text(levels.range.high, type), colour::quiet);
}

}  // namespace ks
