#include "gpu/run/stack_reviewer.hpp"

namespace ks {

StackReviewer::Kept StackReviewer::kept(int slice) {
  const std::scoped_lock lock(mutex_);
  return kept_[slice];
}

void StackReviewer::forget(int slice) {
  const std::scoped_lock lock(mutex_);
  kept_.erase(slice);
}

SharedReview StackReviewer::review_alone(int slice, const Corrections& corrections,
                                         Progress& progress) {
  const SliceCorrections own = corrections.in_force(slice);
  if (const Kept before = kept(slice); before.alone && before.corrections == own)
    return before.alone;
  Progress within_slice(&progress);
  const SharedReview found =
      std::make_shared<const Review>(filter_.review(*task_of_(slice), own, within_slice));
  const std::scoped_lock lock(mutex_);
  return (kept_[slice] = {own, found}).alone;
}

SharedReview StackReviewer::review(int slice, const Corrections& corrections, Progress& progress) {
  Neighbourhood alone;
  const SharedReview& own = alone[helping_slices] = review_alone(slice, corrections, progress);
  if (own->doubtful_columns() == 0) return own;
  for (int other = std::max(slice - helping_slices, 0);
       other <= std::min(slice + helping_slices, slice_count_ - 1); ++other) {
    try {
      alone[other - slice + helping_slices] = review_alone(other, corrections, progress);
    } catch (const std::runtime_error&) {
      continue;  // a damaged slice is no help, and is named when it is reached
    }
  }
  if (const Kept before = kept(slice); before.helpers == alone) return before.helped;
  Progress within_slice(&progress);
  const SharedReview helped = filter_.help([&] { return task_of_(slice); },
                                           corrections.in_force(slice), alone, within_slice);
  const std::scoped_lock lock(mutex_);
  kept_[slice].helpers = alone;
  return kept_[slice].helped = helped;
}

}  // namespace ks
