#include <algorithm>
#include <cmath>

#include "ui/panels/panels.hpp"

namespace ks {
namespace {

bool has_several_blocks(const Race& race) {
  return std::ranges::any_of(
      race.rows, [&](const RaceRow& row) { return race.row(row.variant)->block != row.block; });
}

}  // namespace

Pixel Frame::focus() const {
  const Image& image = *scene.input->stored;
  const int width =
      image.width() + (scene.input->is_series() ? scene.input->second->width() - 1 : 0);
  const Pixel pixel = view.focus.value_or(Pixel{width / 2, image.height() / 2});
  return {std::clamp(pixel.x, 0, width - 1), std::clamp(pixel.y, 0, image.height() - 1)};
}

std::optional<double> Frame::threshold() const {
  const Param* param = scene.filter->threshold();
  if (param == nullptr || !scene.task) return std::nullopt;
  const Value& value = scene.task->settings.at(param->key);
  return value.word.empty() && !std::isnan(value.number) ? std::optional(value.number)
                                                         : std::nullopt;
}

Shown Frame::live(Measurement kind) const {
  const Races& races = scene.measured(kind).races;
  return {races.empty() ? nullptr : &races, nullptr, scene.is_current(kind)};
}

Shown Frame::recorded(Measurement kind) const {
  if (!scene.recording) return {};
  for (const Races& races : scene.recording->sets) {
    const Race& first = races.front();
    if ((kind == Measurement::sweep) != first.axis.empty() &&
        (kind != Measurement::blocks || has_several_blocks(first)))
      return {&races, scene.recording.get()};
  }
  return {};
}

Shown Frame::shown(Measurement kind) const {
  const Shown here = live(kind);
  const Shown elsewhere = recorded(kind);
  const bool prefers_recording =
      view.figures == Figures::recorded || (view.figures == Figures::both && here.races == nullptr);
  return prefers_recording && elsewhere.races != nullptr ? elsewhere : here;
}

void Frame::choose(const RaceRow& row) const {
  const Variant* variant = scene.variant_named(row.variant);
  if (variant == nullptr || !why_unavailable(scene, *variant).empty()) return;
  edits.emplace_back(edit::ChooseVariant{variant});
  if (row.block && variant->blocks.allows(*row.block))
    edits.emplace_back(edit::ChooseBlock{*row.block});
}

std::string why_unavailable(const Scene& scene, const Variant& variant) {
  if (variant.backend == Backend::cuda && !scene.machine->card) return scene.machine->why_no_card;
  return scene.task ? objection_to({scene.task, &variant, variant.blocks.preferred}) : "";
}

}  // namespace ks
