// What is derived from the input and the result while it is looked at.
#include <utility>

#include "app/session/session.hpp"

namespace ks {
namespace {

Image computed_on_host(const Filter& filter, const SharedInput& input, const Settings& settings,
                       Progress& progress) {
  const Variant& variant = filter.fastest(Backend::cpu);
  return compute({}, {plan_task(filter, input, settings), &variant, variant.blocks.preferred},
                 progress);
}

std::shared_ptr<const Levels> levels_of(const Filter& filter, const SharedInput& input,
                                        const Settings& before_threshold, Progress& progress) {
  const SampleType type = input->grey->type();
  if (!filter.before_threshold)
    return std::make_shared<const Levels>(input->histogram, natural_range(type, input->extent));
  const Image values = computed_on_host(filter, input, before_threshold, progress);
  return std::make_shared<const Levels>(histogram_of(values),
                                        natural_range(type, extent_of(values)), true);
}

}  // namespace

void Session::start_helper() {
  if (helper_.is_busy() || scene_.input->is_series()) return;
  if (!start_companion() && !start_levels()) start_extra_view();
}

bool Session::start_levels() {
  const Filter& filter = *scene_.filter;
  const std::pair wanted{scene_.input, filter.before_threshold
                                           ? filter.before_threshold(scene_.settings)
                                           : Settings{}};
  if (std::exchange(levels_wanted_, wanted) == wanted) return false;
  helper_.submit(
      [this, &filter, wanted](Progress& progress, const Worker::Post& post) {
        post([this, &filter, levels = levels_of(filter, wanted.first, wanted.second, progress)] {
          if (&filter == scene_.filter) scene_.levels = levels;
        });
      },
      notify_of_failure());
  return true;
}

void Session::start_extra_view() {
  const ExtraView* view = scene_.extra_view();
  if (view == nullptr || !scene_.result ||
      (derived_wanted_.view == view && derived_wanted_.source == scene_.result->output))
    return;
  derived_wanted_ = {view, scene_.result->output};
  helper_.submit(
      [this, derived = derived_wanted_, task = scene_.result->request().task](
          Progress& progress, const Worker::Post& post) mutable {
        derived.image = share(derived.view->derive(*task, *derived.source, progress));
        derived.extent = extent_of(*derived.image);
        post([this, derived, task] {
          if (task->filter == scene_.filter && task->input == scene_.input)
            scene_.derived = derived;
        });
      },
      notify_of_failure());
}

// With the settings that it had when it was last the filter.
bool Session::start_companion() {
  const std::pair wanted{scene_.input,
                         scene_.shows_companion ? companion_of(*scene_.filter) : nullptr};
  if (wanted.second == nullptr) scene_.companion = {};
  if (std::exchange(companion_wanted_, wanted) == wanted || wanted.second == nullptr) return false;
  const Filter& filter = *wanted.second;
  helper_.submit(
      [this, wanted, &filter,
       settings = settings_of_others_.try_emplace(&filter, filter.params).first->second](
          Progress& progress, const Worker::Post& post) {
        post([this, wanted,
              rows = share(computed_on_host(filter, wanted.first, settings, progress))] {
          if (wanted == std::pair(scene_.input, companion_of(*scene_.filter)))
            scene_.companion = {wanted.second->name, rows};
        });
      },
      notify_of_failure());
  return true;
}

void Session::start_contrast() {
  if (scene_.view != "difference" || comparer_.is_busy()) return;
  const bool is_reference = scene_.against == &scene_.filter->reference();
  if (is_reference && !has_reference()) return;
  const Contrast wanted{scene_.request(),
                        {scene_.task, scene_.against, scene_.block_of(*scene_.against)}};
  const SharedImage actual = scene_.result->output;
  const std::tuple key{wanted.request, wanted.against,
                       scene_.variant->may_vary() ? actual : nullptr};
  if (std::exchange(contrast_wanted_, key) == key) return;

  const Contrast& last = scene_.contrast;
  const SharedImage known = is_reference ? reference_.output
                            : last.difference && last.against == wanted.against
                                ? last.difference->expected()
                                : nullptr;
  comparer_.submit(
      [this, contrast = wanted, known, actual](Progress& progress,
                                               const Worker::Post& post) mutable {
        contrast.difference = std::make_shared<const Difference>(
            contrast.request.task,
            known ? known : share(compute(background_, contrast.against, progress)), actual);
        post([this, contrast] {
          // A data race that hides in one run is still there.
          const Contrast& shown = scene_.contrast;
          const bool is_same =
              shown.request == contrast.request && shown.against == contrast.against;
          if (!is_same || contrast.difference->count() > 0) scene_.contrast = contrast;
        });
      },
      [this, wanted](const std::string& message) {
        scene_.contrast = {wanted.request, wanted.against, nullptr, message};
      });
}

}  // namespace ks
