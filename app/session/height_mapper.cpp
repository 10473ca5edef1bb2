#include "app/session/height_mapper.hpp"

#include <algorithm>
#include <utility>

#include "app/export/height_picture.hpp"

namespace ks {

void HeightMapper::advance(const Opened& opened, bool is_wanted) {
  if (std::exchange(shown_source_, opened.source()) != opened.source()) {
    scene_.height_map.reset();
    submitted_ = {};
    worker_.submit([this](Progress&, const Worker::Post&) { surfaces_.reset(); }, on_failure_);
  }
  if (scene_.height_map && scene_.height_map->filter != scene_.filter) {
    scene_.height_map.reset();
    submitted_ = {};
  }
  if (!is_wanted || scene_.slice_count == 1 || !scene_.finds_surface()) return;
  const Wanted wanted{opened.source(), scene_.variant->backend, scene_.filter, scene_.settings};
  if (std::exchange(submitted_, wanted) == wanted) return;
  worker_.submit(
      [this, wanted, opened](Progress& progress, const Worker::Post& post) {
        map(wanted, opened, progress, post);
      },
      on_failure_);
}

void HeightMapper::stop() {
  if (worker_.is_busy()) submitted_ = {};
  worker_.cancel();
}

void HeightMapper::map(const Wanted& wanted, const Opened& opened, Progress& progress,
                       const Worker::Post& post) {
  if (!surfaces_ || loaded_.source != wanted.source || loaded_.backend != wanted.backend) {
    surfaces_.reset();
    surfaces_.emplace(machine_, wanted.backend, wanted.source, *opened.input,
                      stack_budget(machine_, wanted.backend));
    loaded_ = wanted;
  }
  const auto publish = [&](StackSurfaces::Found found) {
    constexpr int largest_picture = 2048;
    const SharedImage rows = share(std::move(found.rows));
    HeightMap map{.filter = wanted.filter,
                  .settings = wanted.settings,
                  .rows = rows,
                  .statistics = surface_statistics(*rows),
                  .problems = std::move(found.problems),
                  .variant = wanted.filter->fastest(wanted.backend).name,
                  .microseconds = found.microseconds};
    map.picture = share(height_picture(
        *rows, map.statistics,
        {std::min(rows->width(), largest_picture), std::min(rows->height(), largest_picture)}));
    if (opened.truth && opened.truth->height() == rows->height() &&
        opened.truth->width() == rows->width())
      map.errors = surface_errors(*rows, *opened.truth, opened.input->grey->height());
    post(
        [this, source = wanted.source, shared = std::make_shared<const HeightMap>(std::move(map))] {
          if (source == shown_source_ && shared->filter == scene_.filter)
            scene_.height_map = shared;
        });
  };
  publish(surfaces_->find(*wanted.filter, wanted.settings, progress, publish));
}

}  // namespace ks
