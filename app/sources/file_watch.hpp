#pragma once

#include <array>
#include <vector>

#include "app/formats/file.hpp"
#include "gpu/core/progress.hpp"

namespace ks {

// Notices changes by asking about each name afresh, so it also follows editors that save by
// renaming.
class FileWatch {
 public:
  // Call it before reading the file, which need not exist.
  void add(const Path& path);

  // True once a change has been left alone for a moment: longer if a file is missing or empty, as
  // it is in the middle of a save.
  bool has_changed(Clock::duration rest = std::chrono::milliseconds(30));

 private:
  using Stamp = std::array<i64, 4>;  // size, inode, and the time of the last change

  static Stamp stamp_of(const Path& path);

  std::vector<Path> paths_;
  std::vector<Stamp> known_;
  std::vector<Stamp> latest_;
  Clock::time_point latest_since_;
};

}  // namespace ks
