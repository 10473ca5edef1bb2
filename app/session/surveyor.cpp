#include "app/session/surveyor.hpp"

#include <cmath>
#include <utility>

#include "app/session/live_runner.hpp"

namespace ks {

Surveyor::Surveyor(Surfaces& surfaces, const Scene& scene, const Opened& opened,
                   const Chooser& chooser, const Machine& background, Messenger& messenger)
    : surfaces_(surfaces),
      scene_(scene),
      opened_(opened),
      chooser_(chooser),
      mapper_(background),
      companion_(nullptr, messenger.on_failure()),
      height_map_(
          [](const HeightMapper::Wanted& a, const HeightMapper::Wanted& b) {
            return a.source == b.source && a.filter == b.filter;
          },
          messenger.on_failure()) {}

void Surveyor::follow() {
  const Chosen& chosen = scene_.chosen;
  if (std::exchange(labelled_input_, opened_.input) != opened_.input) follow_truth();

  const Filter* other = chosen.shows_companion ? companion_of(*chosen.filter) : nullptr;
  companion_.want(other == nullptr ? std::nullopt
                                   : std::optional(Experiment{other, opened_.input,
                                                              chooser_.settings_for(*other)}));
  surfaces_.companion = companion_.value().value_or(OtherSurface{});

  const Backend backend = chosen.uses_card() ? chosen.variant->backend : Backend::cpu;
  height_map_.want(HeightMapper::Wanted{opened_.source(), backend, chosen.filter, chosen.settings});
  surfaces_.height_map = height_map_.value().value_or(nullptr);
  if (std::exchange(mapped_source_, opened_.source()) != opened_.source())
    height_map_.worker().submit([this](Progress&, const Worker::Post&) { mapper_.let_go(); }, {});
}

void Surveyor::follow_truth() {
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

void Surveyor::advance(bool wants_height_map) {
  companion_.start([](const auto& job) {
    return OtherSurface{job.key.filter->name, share(computed_on_host(job.key, job.progress))};
  });
  if (!wants_height_map || scene_.input.slice_count == 1 || !scene_.chosen.finds_surface()) return;
  height_map_.start([this, opened = opened_](const auto& job) {
    return mapper_.map(job.key, opened, job.progress, job.publish);
  });
}

void Surveyor::pause() {
  companion_.pause();
  height_map_.pause();
}

}  // namespace ks
