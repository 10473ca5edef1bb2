#include "ui/pictures.hpp"

namespace ks {
namespace {

template <class T>
bool take_if_new(std::weak_ptr<T>& shown, const std::shared_ptr<T>& wanted) {
  if (!wanted || shown.lock() == wanted) return false;
  shown = wanted;
  return true;
}

const GlTexture* texture_in(const std::optional<SharedTexture>& slot) {
  return slot ? &slot->texture : nullptr;
}

}  // namespace

void Pictures::update(const Scene& scene) {
  if (scene.input->is_series()) return;
  try {
    if (take_if_new(shown_input_, scene.input)) {
      problem_.clear();
      bridge_.show(scene.input->stored->view(), input_);
    }
    if (take_if_new(shown_result_, scene.result)) show_result(*scene.result);
    if (take_if_new(shown_derived_, scene.derived.image))
      bridge_.show(scene.derived.image->view(), derived_);
  } catch (const Refusal& refusal) {
    problem_ = std::string("The picture cannot be shown: ") + refusal.what() + '.';
  }
}

void Pictures::show_result(const Result& result) {
  if (result.task().kind == OutputKind::matches) return;
  if (result.run->card() == nullptr) {
    bridge_.show(result.run->output(), output_);
  } else if (!bridge_.show_from_card(result.run->output(), output_)) {
    bridge_.show(result.output->view(), output_);
  }
}

Side Pictures::input_side(const Scene& scene, const ViewState& view) const {
  const Image& stored = *scene.input->stored;
  return {{texture_in(input_),
           view.input_range.value_or(natural_range(stored.type(), scene.input->extent)),
           view.colour_map},
          &stored};
}

Side Pictures::output_side(const Scene& scene, const ViewState& view) const {
  Side side = input_side(scene, view);
  if (!scene.result) return side;
  const Result& result = *scene.result;
  const auto use_own_range = [&](const Extent& extent) {
    side.has_own_range = true;
    side.layer.range = view.output_range.value_or(natural_range(side.values->type(), extent));
  };

  if (const Derived& derived = scene.derived; derived.image && derived.view == scene.extra_view()) {
    side.layer.picture = texture_in(derived_);
    side.values = derived.image.get();
    if (derived.view->in_input_units) return side;
    if (derived.image->channels() == 1) {
      use_own_range(derived.extent);
    } else {  // already painted, and it is the output's values that matter
      side.layer = {side.layer.picture, {0, full_scale<u8>}};
      side.values = result.output.get();
    }
  } else if (result.task().kind == OutputKind::rows) {
    side.layer.surface = texture_in(output_);
  } else if (result.task().kind == OutputKind::image) {
    side.layer.picture = texture_in(output_);
    side.values = result.output.get();
    if (scene.filter->before_threshold) use_own_range(result.extent);
    // A thresholded image is black and white, whatever part of the scale the input fills.
    const Param* threshold = scene.filter->threshold();
    if (!side.has_own_range && threshold != nullptr &&
        result.task().settings.at(threshold->key).word.empty()) {
      side.layer.range = {0, full_scale_of(side.values->type())};
    }
  }
  return side;
}

}  // namespace ks
