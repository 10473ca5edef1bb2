#include "gpu/bench/timed_samples.hpp"

#include <algorithm>

#include "gpu/core/progress.hpp"

namespace ks {

TimedSamples TimedSamples::already_timed(double microseconds) {
  TimedSamples timing(nullptr, microseconds);
  timing.samples_ = {microseconds};
  return timing;
}

void TimedSamples::take_turn() {
  constexpr double batch_microseconds = 4000;
  constexpr double most_launches = 100;  // a few kernels each must fit the GPU's queue
  const auto start = Clock::now();
  latest_ =
      time_batch_(static_cast<int>(std::clamp(batch_microseconds / latest_, 1.0, most_launches)));
  samples_.push_back(latest_);
  spent_ += microseconds_since(start);
}

bool TimedSamples::is_done(double allowance) const {
  const Summary time = summarise(samples_);
  return !time_batch_ || time.is_settled() || time.count >= 200 ||
         (time.count > 0 && spent_ > allowance);
}

TimedSamples::TimeBatch timed_on_host(Launch launch, Progress& progress) {
  return [run = std::move(launch), &progress](int launches) {
    // The other lanes have put the thread pool to sleep and evicted our data.
    if (launches > 1) run(progress);
    const auto start = Clock::now();
    for (int i = 0; i < launches; ++i) run(progress);
    return microseconds_since(start) / launches;
  };
}

}  // namespace ks
