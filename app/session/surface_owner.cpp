#include "app/session/surface_owner.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "app/session/live_runner.hpp"

namespace ks {
namespace {

ReviewedSurface drawable(const SharedReview& review) {
  const Layout layout{SampleType::i32, static_cast<int>(review->rows.size()), 1};
  Image rows(layout);
  Image doubtful(layout);
  for (int x = 0; x < layout.width; ++x) {
    const i32 row = rows.plane<i32>()(x, 0) = review->rows[x];
    doubtful.plane<i32>()(x, 0) = review->confidence[x] < doubtful_below ? row : -1;
  }
  return {review, share(std::move(rows)), share(std::move(doubtful))};
}

// Of the finite ones.
Samples samples_in(const Image& image, const Rectangle& part, const Progress& progress) {
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  Samples samples{none, 0, none};
  double count = 0;
  for (int y = part.rows.first; y <= part.rows.last; ++y) {
    progress.check();
    for (int x = part.columns.first; x <= part.columns.last; ++x) {
      const double sample = image.value(x, y);
      if (!std::isfinite(sample)) continue;
      samples = {std::fmin(samples.least, sample), samples.mean + sample,
                 std::fmax(samples.greatest, sample)};
      ++count;
    }
  }
  samples.mean = count > 0 ? samples.mean / count : none;
  return samples;
}

}  // namespace

SurfaceOwner::SurfaceOwner(Surfaces& surfaces, const Scene& scene, const Opened& opened,
                           const Chooser& chooser, const Machine& background, Messenger& messenger)
    : surfaces_(surfaces),
      scene_(scene),
      opened_(opened),
      chooser_(chooser),
      messenger_(messenger),
      mapper_(background),
      companion_(nullptr, messenger.on_failure()),
      height_map_(
          [](const HeightMapper::Wanted& a, const HeightMapper::Wanted& b) {
            return a.source == b.source && a.filter == b.filter;
          },
          messenger.on_failure()),
      review_(
          [](const Reviewed& a, const Reviewed& b) {
            return a.experiment.input == b.experiment.input &&
                   a.experiment.filter == b.experiment.filter;
          },
          messenger.on_failure()) {}

void SurfaceOwner::follow() {
  const Chosen& chosen = scene_.chosen;
  if (std::exchange(labelled_input_, opened_.input) != opened_.input) follow_truth();

  const Filter* other = chosen.shows_companion ? companion_of(*chosen.filter) : nullptr;
  companion_.want(other == nullptr ? std::nullopt
                                   : std::optional(Experiment{other, opened_.input,
                                                              chooser_.settings_for(*other)}));
  surfaces_.companion = companion_.value().value_or(OtherSurface{});

  follow_review();
  const Backend backend = chosen.uses_card() ? chosen.variant->backend : Backend::cpu;
  height_map_.want(HeightMapper::Wanted{opened_.source(), backend, chosen.filter, chosen.settings,
                                        reviewer_,
                                        reviewer_ ? scene_.correcting.corrections : nullptr});
  surfaces_.height_map = height_map_.value().value_or(nullptr);
  if (std::exchange(mapped_source_, opened_.source()) != opened_.source())
    height_map_.worker().submit([this](Progress&, const Worker::Post&) { mapper_.let_go(); }, {});
}

void SurfaceOwner::follow_review() {
  const Chosen& chosen = scene_.chosen;
  const Correcting& correcting = scene_.correcting;
  const HeightMapper::Wanted now{
      .source = opened_.source(), .filter = chosen.filter, .settings = chosen.settings};
  if (std::exchange(reviewer_is_for_, now) != now) {
    seeks_doubt_ = false;
    reviewer_ = !chosen.filter->review
                    ? nullptr
                    : std::make_shared<StackReviewer>(
                          *chosen.filter, opened_.source()->slice_count(),
                          [now, slices = opened_.slices, grey = correcting.slice](int slice) {
                            const SharedInput input = slices->load(slice);
                            if (input->grey->layout() != grey)
                              throw Refusal(input->name + " is unlike the other slices");
                            return plan_task(*now.filter, input, now.settings);
                          });
  }
  const bool can_review =
      reviewer_ && chosen.task && opened_.input->grey->layout() == correcting.slice;
  review_.want(can_review ? std::optional(Reviewed{{chosen.filter, opened_.input, chosen.settings},
                                                   opened_.slice,
                                                   reviewer_,
                                                   correcting.corrections})
                          : std::nullopt);
  surfaces_.reviewed = review_.value().value_or(ReviewedSurface{});
  const std::optional<Rectangle> limit = correcting.corrections->in_force(opened_.slice).limit;
  samples_.want(can_review && limit ? std::optional(LimitedInput{opened_.input, *limit})
                                    : std::nullopt);
  surfaces_.limited_samples = samples_.value();
}

std::optional<int> SurfaceOwner::take_doubtful_slice() {
  seeks_doubt_ &= reviewer_ && scene_.input.slice_count > 1;
  const HeightMap* map = surfaces_.height_map.get();
  if (!seeks_doubt_ || map == nullptr || map->corrections != scene_.correcting.corrections ||
      map->settings != scene_.chosen.settings)
    return std::nullopt;
  seeks_doubt_ = false;
  std::vector<int> slices(map->doubtful.size());
  std::iota(slices.begin(), slices.end(), 0);
  std::erase_if(slices, [&](int slice) { return map->doubtful[slice] == 0; });
  if (slices.empty()) {
    messenger_.say("No slice has a doubtful column.");
    return std::nullopt;
  }
  std::ranges::stable_sort(slices, std::greater{}, [&](int slice) { return map->doubtful[slice]; });
  const auto here = std::ranges::find(slices, scene_.input.slice);
  const bool goes_on = ranked_.lock().get() == map && last_doubtful_slice_ == scene_.input.slice &&
                       slices.end() - here > 1;
  ranked_ = surfaces_.height_map;
  return last_doubtful_slice_ = goes_on ? here[1] : slices.front();
}

void SurfaceOwner::follow_truth() {
  surfaces_.labels.reset();
  surfaces_.truth = {};
  const int width = opened_.input->grey->width();
  if (!opened_.truth || opened_.truth->width() != width) return;
  Image labels({SampleType::f32, width, 1});
  Image rows({SampleType::i32, width, 1});
  for (int x = 0; x < width; ++x) {
    const float label = labels.plane<float>()(x, 0) =
        opened_.truth->plane<float>()(x, opened_.slice);
    rows.plane<i32>()(x, 0) = label < 0 ? -1 : static_cast<i32>(std::lround(label));
  }
  surfaces_.labels = share(std::move(labels));
  surfaces_.truth = {Path(scene_.input.reading.truth).filename(), share(std::move(rows))};
}

void SurfaceOwner::advance(bool wants_height_map) {
  companion_.start([](const auto& job) {
    return OtherSurface{job.key.filter->name, share(computed_on_host(job.key, job.progress))};
  });
  review_.start([](const auto& job) {
    return drawable(job.key.reviewer->review(job.key.slice, *job.key.corrections, job.progress));
  });
  samples_.start([](const auto& job) {
    return samples_in(*job.key.first->grey, job.key.second, job.progress);
  });
  if (!(wants_height_map || seeks_doubt_) || scene_.input.slice_count == 1 ||
      !scene_.chosen.finds_surface())
    return;
  height_map_.start([this, opened = opened_](const auto& job) {
    return mapper_.map(job.key, opened, job.progress, job.publish);
  });
}

void SurfaceOwner::pause() {
  companion_.pause();
  height_map_.pause();
  review_.pause();
  samples_.pause();
}

}  // namespace ks
