#pragma once

#include <memory>
#include <mutex>

namespace ks {

void keep_among_latest(std::shared_ptr<void> file);
void stop_keeping(const void* file);

// A file that is dear to open, between the reads of its pages. Only the two that were read last
// stay open, so a folder of any number of them takes no more memory or descriptors than two.
template <class Open>
class KeptOpen {
 public:
  KeptOpen() = default;
  KeptOpen(const KeptOpen&) = delete;
  KeptOpen& operator=(const KeptOpen&) = delete;
  ~KeptOpen() { stop_keeping(file_.lock().get()); }

  // Returns use(file), one thread at a time. A file that has thrown is opened anew for the next.
  template <class Make, class Use>
  auto with(Make make, Use use) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Open> file = file_.lock();
    if (!file) file_ = file = make();
    keep_among_latest(file);
    try {
      return use(*file);
    } catch (...) {
      stop_keeping(file.get());
      throw;
    }
  }

 private:
  std::mutex mutex_;
  std::weak_ptr<Open> file_;
};

}  // namespace ks
