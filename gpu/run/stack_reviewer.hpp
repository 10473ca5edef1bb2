#pragma once

#include <mutex>

#include "gpu/core/filter.hpp"

namespace ks {

// Reviews the slices of one stack with one filter's settings, for the window and for exports alike.
// It keeps what it has found, so a correction costs only the slices that it bears on. Safe on any
// thread.
class StackReviewer {
 public:
  // The tasks are all of one size, which the corrections fit. It throws for a damaged slice.
  using TaskOf = std::function<SharedTask(int slice)>;

  StackReviewer(const Filter& filter, int slice_count, TaskOf task_of)
      : filter_(filter), slice_count_(slice_count), task_of_(std::move(task_of)) {}

  // Without and with the help of its neighbours.
  SharedReview review_alone(int slice, const Corrections& corrections, Progress& progress);
  SharedReview review(int slice, const Corrections& corrections, Progress& progress);
  void forget(int slice);

 private:
  struct Kept {
    SliceCorrections corrections;
    SharedReview alone;
    Neighbourhood helpers;
    SharedReview helped;
  };

  Kept kept(int slice);

  const Filter& filter_;
  int slice_count_;
  TaskOf task_of_;
  std::mutex mutex_;
  std::map<int, Kept> kept_;
};

}  // namespace ks
