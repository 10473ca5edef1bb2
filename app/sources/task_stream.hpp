#pragma once

#include <deque>
#include <future>

#include "app/sources/source.hpp"
#include "gpu/core/filter.hpp"

namespace ks {

// A filter's task for each slice in turn. Other threads decode ahead, as far as a fixed amount of
// memory allows.
class TaskStream {
 public:
  // Loads the first slice. The source and the filter must outlive this.
  TaskStream(const Source& source, const Filter& filter, Settings settings);
  TaskStream(const TaskStream&) = delete;
  TaskStream& operator=(const TaskStream&) = delete;

  // Only before `next`, which lets go of it.
  [[nodiscard]] const Task& first() const { return *first_; }
  // Throws, naming the slice, if it is damaged or unlike the first.
  SharedTask next();

 private:
  [[nodiscard]] SharedTask plan(int slice) const;

  const Source& source_;
  const Filter& filter_;
  Settings settings_;
  SharedTask first_;
  Layout grey_;
  std::size_t most_ahead_;
  int unstarted_ = 1;
  std::deque<std::future<SharedTask>> ahead_;  // last, so that its threads end first
};

}  // namespace ks
