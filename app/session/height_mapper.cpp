#include "app/session/height_mapper.hpp"

#include <algorithm>
#include <utility>

#include "app/export/height_picture.hpp"
#include "gpu/cpu/tiles.hpp"

namespace ks {
namespace {

struct ReviewedStack {
  Image confidence;
  std::vector<int> doubtful;
};

// Changes the rows of the slices that their reviews change.
ReviewedStack review_all(const HeightMapper::Wanted& wanted, Image& rows, Progress& progress) {
  ReviewedStack stack{Image({SampleType::f32, rows.width(), rows.height()}),
                      std::vector<int>(static_cast<std::size_t>(rows.height()))};
  // Runs of slices, since a doubtful one needs its neighbours' reviews.
  for_each_tile({1, rows.height()}, {1, 8}, progress, [&](const Tile& run) {
    for (int slice = run.top; slice < run.bottom; ++slice) {
      try {
        const SharedReview review = wanted.reviewer->review(slice, *wanted.corrections, progress);
        if (std::ssize(review->rows) != rows.width()) continue;
        if (review->is_changed) std::ranges::copy(review->rows, rows.plane<i32>().row(slice));
        std::ranges::copy(review->confidence, stack.confidence.plane<float>().row(slice));
        stack.doubtful[slice] = review->doubtful_columns();
      } catch (const std::runtime_error&) {
        continue;  // it is a gap already, and among the problems
      }
    }
  });
  return stack;
}

HeightMapper::SharedMap map_of(const HeightMapper::Wanted& wanted, const Opened& opened,
                               StackSurfaces::Found found,
                               const ReviewedStack* reviewed = nullptr) {
  constexpr int largest_picture = 2048;
  const SharedImage rows = share(std::move(found.rows));
  HeightMap map{.filter = wanted.filter,
                .settings = wanted.settings,
                .rows = rows,
                .statistics = surface_statistics(*rows),
                .problems = std::move(found.problems),
                .variant = wanted.filter->fastest(wanted.backend).name,
                .microseconds = found.microseconds};
  const Image* confidence = reviewed != nullptr ? &reviewed->confidence : nullptr;
  if (reviewed != nullptr) {
    map.corrections = wanted.corrections;
    map.doubtful = reviewed->doubtful;
  }
  map.picture = share(height_picture(
      *rows, map.statistics,
      {std::min(rows->width(), largest_picture), std::min(rows->height(), largest_picture)},
      confidence));
  map.relief = share(height_relief(*rows, map.statistics, confidence));
  if (opened.truth && opened.truth->height() == rows->height() &&
      opened.truth->width() == rows->width())
    map.errors = surface_errors(*rows, *opened.truth, opened.input->grey->height());
  return std::make_shared<const HeightMap>(std::move(map));
}

StackSurfaces::Found copy_of(const StackSurfaces::Found& found) {
  return {found.rows.copy(), found.microseconds, found.problems};
}

}  // namespace

void HeightMapper::let_go() {
  surfaces_.reset();
  found_.reset();
  loaded_ = {};
}

HeightMapper::SharedMap HeightMapper::map(const Wanted& wanted, const Opened& opened,
                                          Progress& progress,
                                          const std::function<void(SharedMap)>& on_part) {
  if (!surfaces_ || loaded_.source != wanted.source || loaded_.backend != wanted.backend) {
    let_go();
    surfaces_.emplace(machine_, wanted.backend, wanted.source, *opened.input,
                      stack_budget(machine_, wanted.backend));
    is_review_slow_ = true;  // for all that is known
  }
  if (loaded_.filter != wanted.filter || loaded_.settings != wanted.settings) found_.reset();
  loaded_ = wanted;
  const bool is_new = !found_;
  if (is_new) {
    found_ = surfaces_->find(*wanted.filter, wanted.settings, progress,
                             [&](auto part) { on_part(map_of(wanted, opened, std::move(part))); });
    // The variant's map then follows a slider, and the reviewed one comes when that rests.
    if (wanted.reviewer && is_review_slow_) on_part(map_of(wanted, opened, copy_of(*found_)));
  }
  StackSurfaces::Found found = copy_of(*found_);
  if (!wanted.reviewer) return map_of(wanted, opened, std::move(found));
  const auto start = Clock::now();
  const ReviewedStack reviewed = review_all(wanted, found.rows, progress);
  if (is_new) is_review_slow_ = Clock::now() - start > std::chrono::milliseconds(50);
  return map_of(wanted, opened, std::move(found), &reviewed);
}

}  // namespace ks
