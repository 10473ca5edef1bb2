#pragma once

#include "app/sources/task_stream.hpp"
#include "gpu/run/stack_reviewer.hpp"

namespace ks {

// The tasks of a stream, each with its review, and in the end what the reviews amount to.
class ReviewStream {
 public:
  struct Slice {
    SharedTask task;
    SharedReview review;
  };

  // The stream must be at its start. All that is given must outlive this.
  ReviewStream(TaskStream& tasks, const Source& source, const Corrections& corrections,
               Progress& progress);

  Slice next();

  // These two are for when all slices have been taken.
  [[nodiscard]] double doubtful_share() const;
  // What was done to which slices, and how much is doubtful.
  [[nodiscard]] std::vector<std::string> notes() const;

 private:
  struct Treated {
    Treatment treatment;
    std::vector<int> slices;
  };

  SharedTask task_of(int slice);
  void read_ahead();
  void take_note_of(const Review& review);

  TaskStream& tasks_;
  const Source& source_;
  const Corrections& corrections_;
  Progress& progress_;
  int width_;
  int spare_threads_;
  StackReviewer reviewer_;
  std::vector<int> doubtful_;  // columns, of each slice that has been taken
  std::vector<Treated> treated_;
  int unread_ = 0;
  std::mutex mutex_;  // for `read_`
  std::map<int, SharedTask> read_;
  std::map<int, std::future<SharedReview>> under_way_;  // last, so that its threads end first
};

}  // namespace ks
