#pragma once

#include <atomic>
#include <chrono>

#include "gpu/core/errors.hpp"

namespace ks {

using Clock = std::chrono::steady_clock;

inline double microseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

// The link between slow work and whoever waits for it. Safe from any thread and signal handler.
class Progress {
 public:
  // Work that has a parent is cancelled with it, but keeps its own fraction.
  explicit Progress(const Progress* parent = nullptr) : parent_(parent) {}

  // Work calls this every few milliseconds. Throws Cancelled once it is no longer wanted.
  void report(double fraction_of_stage) {
    fraction_ = (stage_ + fraction_of_stage) / stages_;
    check();
  }

  void check() const {
    for (const Progress* work = this; work != nullptr; work = work->parent_) {
      const Clock::time_point deadline = work->deadline_;
      if (deadline != never && Clock::now() >= deadline) throw Cancelled{};
    }
  }

  // Makes the reports that follow cover one of several equal stages.
  void enter_stage(int stage, int stages) {
    stage_ = stage;
    stages_ = stages;
  }

  void cancel() { cancel_at(Clock::time_point{}); }
  void cancel_at(Clock::time_point deadline) { deadline_ = deadline; }
  [[nodiscard]] double fraction() const { return fraction_; }

 private:
  static constexpr Clock::time_point never = Clock::time_point::max();

  const Progress* parent_;
  std::atomic<double> fraction_ = 0;
  std::atomic<int> stage_ = 0;
  std::atomic<int> stages_ = 1;
  std::atomic<Clock::time_point> deadline_ = never;
};

}  // namespace ks
