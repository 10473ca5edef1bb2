#pragma once

#include "app/session/worker.hpp"
#include "app/sources/file_watch.hpp"
#include "app/sources/source.hpp"

namespace ks {

// Of its files, its folders and its labels.
std::shared_ptr<FileWatch> watch_of(const Source& source);

// Looks at a watch now and then, in the background: a stack may be many files on a slow disk.
class InputWatcher {
 public:
  // True once for each change.
  bool take_change(const std::shared_ptr<FileWatch>& watch);

 private:
  std::shared_ptr<FileWatch> changed_;
  Clock::time_point next_look_;
  Worker worker_;
};

}  // namespace ks
