#pragma once

#include <functional>
#include <vector>

#include "gpu/bench/statistics.hpp"
#include "gpu/core/job.hpp"

namespace ks {

// The times of one variant or probe in a benchmark, taken a batch of launches at a time.
class TimedSamples {
 public:
  // Returns the mean microseconds of that many launches.
  using TimeBatch = std::function<double(int launches)>;

  // `estimate` sizes the first batch.
  TimedSamples(TimeBatch time_batch, double estimate)
      : time_batch_(std::move(time_batch)), latest_(estimate) {}
  // For what is too slow to be run again.
  static TimedSamples already_timed(double microseconds);

  void take_turn();
  // Takes no more turns, and forgets those that it took.
  void withdraw() { *this = TimedSamples(nullptr, 0); }
  // `allowance` is in microseconds, and counts everything that its turns took.
  [[nodiscard]] bool is_done(double allowance) const;
  [[nodiscard]] const std::vector<double>& samples() const { return samples_; }

 private:
  TimeBatch time_batch_;
  double latest_;
  double spent_ = 0;
  std::vector<double> samples_;
};

// By the host's clock, so the launch must wait for its own work.
TimedSamples::TimeBatch timed_on_host(Launch launch, Progress& progress);

}  // namespace ks
