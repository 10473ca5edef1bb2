#include <algorithm>
#include <cmath>

#include "ui/panels/panels.hpp"

namespace ks {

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

std::string why_unavailable(const Scene& scene, const Variant& variant) {
  if (variant.backend == Backend::cuda && !scene.machine->card) return scene.machine->why_no_card;
  return scene.task ? objection_to({scene.task, &variant, variant.blocks.preferred}) : "";
}

}  // namespace ks
