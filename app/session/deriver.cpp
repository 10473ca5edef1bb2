#include "app/session/deriver.hpp"

#include "app/session/live_runner.hpp"

namespace ks {
namespace {

std::shared_ptr<const Levels> levels_of(const Experiment& before_threshold, Progress& progress) {
  const Input& input = *before_threshold.input;
  const SampleType type = input.grey->type();
  if (!before_threshold.filter->before_threshold)
    return std::make_shared<const Levels>(input.histogram, natural_range(type, input.extent));
  const Image values = computed_on_host(before_threshold, progress);
  return std::make_shared<const Levels>(histogram_of(values),
                                        natural_range(type, extent_of(values)), true);
}

}  // namespace

Deriver::Deriver(Derived& derived, const Scene& scene, const Machine& background,
                 Messenger& messenger)
    : derived_(derived),
      scene_(scene),
      background_(background),
      levels_([](const Experiment& a, const Experiment& b) { return a.filter == b.filter; },
              messenger.on_failure()),
      extra_(
          [](const ExtraKey& a, const ExtraKey& b) {
            return a.view == b.view && a.output.request.task->input == b.output.request.task->input;
          },
          messenger.on_failure()),
      contrast_([](const ContrastKey& a, const ContrastKey& b) { return a.against == b.against; }) {
}

void Deriver::follow() {
  follow_levels();
  follow_extra_view();
  follow_contrast();
}

void Deriver::follow_levels() {
  const Filter& filter = *scene_.chosen.filter;
  const Experiment key{
      &filter, scene_.input.current,
      filter.before_threshold ? filter.before_threshold(scene_.chosen.settings) : Settings{}};
  levels_.want(key.input->is_series() ? std::nullopt : std::optional(key));
  derived_.levels = levels_.value().value_or(nullptr);
}

void Deriver::follow_extra_view() {
  const Result* result = scene_.live.result.get();
  const ExtraView* view = scene_.chosen.extra_view();
  if (view != nullptr) last_view_ = view;
  // A buffer is of one variant, and the result may still be another's.
  const bool is_there =
      result != nullptr && (last_view_ == nullptr || last_view_->derive ||
                            result->request().variant->buffer_view(last_view_->name) == last_view_);
  extra_.want(is_there ? std::optional(ExtraKey{OutputKey(*result), last_view_}) : std::nullopt);
  derived_.extra = view != nullptr && extra_.value() ? *extra_.value() : ExtraPicture{};
}

void Deriver::follow_contrast() {
  const Chosen& chosen = scene_.chosen;
  derived_.contrast = {};
  if (!scene_.live.result) {
    contrast_.want(std::nullopt);
    return;
  }
  const OutputKey output(*scene_.live.result);
  const Request against = chosen.device_choice.request(output.request.task, *chosen.against,
                                                       chosen.block_of(*chosen.against));
  contrast_.want(ContrastKey{output, against});
  if (chosen.view != "difference") return;
  const std::optional<Contrast>& known = contrast_.value();
  derived_.contrast =
      known && known->request == output.request ? *known : Contrast{output.request, against};
  if (scene_.live.result->diagnosis->is_stopped)
    derived_.contrast = {output.request, against, nullptr,
                         "the kernel was stopped, so there is no output to compare"};
}

void Deriver::advance() {
  levels_.start_when_idle([](const auto& job) { return levels_of(job.key, job.progress); });
  if (scene_.chosen.extra_view() != nullptr && !scene_.input.current->is_series()) {
    extra_.start_when_idle([this](const auto& job) {
      const auto& [output, view] = job.key;
      const SharedImage image =
          share(view->derive ? view->derive(*output.request.task, *output.image, job.progress)
                             : compute_buffer(background_, output.request, *view, job.progress));
      return ExtraPicture{view, image, extent_of(*image)};
    });
  }
  if (scene_.chosen.view == "difference" && scene_.live.is_current) start_contrast();
}

void Deriver::start_contrast() {
  const bool is_reference = scene_.chosen.against == &scene_.chosen.filter->reference();
  const SharedImage reference = is_reference ? scene_.live.reference.output : nullptr;
  if ((is_reference && !reference) || scene_.live.result->diagnosis->is_stopped) return;
  contrast_.start_when_idle([this, reference](const auto& job) {
    const auto& [output, against] = job.key;
    const Difference* before = job.before ? job.before->difference.get() : nullptr;
    Contrast contrast{output.request, against};
    try {
      const SharedImage expected = reference ? reference
                                   : before != nullptr
                                       ? before->expected()
                                       : share(compute(background_, against, job.progress));
      contrast.difference = std::make_shared<const Difference>(
          against.task, expected, output.image, output.request.leniency().with(against.leniency()));
    } catch (const std::exception& error) {
      contrast.problem = error.what();
      return contrast;
    }
    // A data race that hides in one run is still there.
    const bool hides = before != nullptr && job.before->request == output.request &&
                       contrast.difference->count() == 0;
    return hides ? *job.before : contrast;
  });
}

void Deriver::pause() {
  levels_.pause();
  extra_.pause();
  contrast_.pause();
}

bool Deriver::is_busy() const {
  return levels_.is_busy() || extra_.is_busy() || contrast_.is_busy();
}

bool Deriver::is_settled() const {
  if (!scene_.chosen.variant->may_vary()) return !is_busy();
  // The views of an output that varies are made again and again, so one that is there will do.
  const Contrast& contrast = derived_.contrast;
  return !levels_.is_busy() && (!extra_.is_busy() || derived_.extra.image) &&
         (!contrast_.is_busy() || contrast.difference || !contrast.problem.empty());
}

}  // namespace ks
