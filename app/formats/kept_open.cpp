#include "app/formats/kept_open.hpp"

#include <array>
#include <utility>

namespace ks {
namespace {

std::mutex latest_files_mutex;
std::array<std::shared_ptr<void>, 2> latest_files;

}  // namespace

void keep_among_latest(std::shared_ptr<void> file) {
  const std::scoped_lock lock(latest_files_mutex);
  if (latest_files[0] != file) latest_files[1] = std::exchange(latest_files[0], std::move(file));
}

void stop_keeping(const void* file) {
  const std::scoped_lock lock(latest_files_mutex);
  for (std::shared_ptr<void>& kept : latest_files) {
    if (kept.get() == file) kept.reset();
  }
}

}  // namespace ks
