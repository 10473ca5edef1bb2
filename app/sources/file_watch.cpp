#include "app/sources/file_watch.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

namespace ks {

FileWatch::Stamp FileWatch::stamp_of(const Path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return {status.st_size, static_cast<i64>(status.st_ino), status.st_ctim.tv_sec,
          status.st_ctim.tv_nsec};
}

void FileWatch::add(const Path& path) {
  paths_.push_back(path);
  known_.push_back(stamp_of(path));
}

bool FileWatch::has_changed(Clock::duration rest) {
  std::vector<Stamp> now(paths_.size());
  std::ranges::transform(paths_, now.begin(), stamp_of);
  if (std::exchange(latest_, now) != now) latest_since_ = Clock::now();
  if (now == known_) return false;
  for (std::size_t i = 0; i < now.size(); ++i) {
    if (now[i] != known_[i] && now[i][0] == 0) rest += std::chrono::milliseconds(500);
  }
  if (Clock::now() - latest_since_ < rest) return false;
  known_ = now;
  return true;
}

}  // namespace ks
