#include "app/session/pacer.hpp"

namespace ks {

bool Pacer::wants_frame(Clock::time_point now, Activity activity) {
  using std::chrono::milliseconds;
  // A pace outlasts its cause: tooltips come late, and the end of work has to be drawn too. One
  // frame follows the work even where a single turn takes longer than that.
  if (activity == Activity::moving) last_moving_ = now;
  if (activity >= Activity::working) last_working_ = now;
  pace_ = now - last_moving_ < milliseconds(1500) ? Activity::moving
          : now - last_working_ < milliseconds(400) || last_frame_ <= last_working_
              ? Activity::working
              : activity;
  if (pace_ == Activity::moving) {
    count_frame(now);
  } else {
    counted_frames_ = 0;
    // The rate must not stay behind in the last frame that is drawn.
    const bool showed_rate = rate_.has_value();
    rate_.reset();
    const milliseconds period(pace_ == Activity::working ? 100 : 1000);
    if (!showed_rate && (pace_ == Activity::still || now - last_frame_ < period)) return false;
  }
  last_frame_ = now;
  return true;
}

void Pacer::count_frame(Clock::time_point now) {
  if (counted_frames_ == 0) counted_since_ = now;
  const std::chrono::duration<double> span = now - counted_since_;
  if (span.count() >= 0.5) {
    rate_ = counted_frames_ / span.count();
    counted_since_ = now;
    counted_frames_ = 0;
  }
  ++counted_frames_;
}

}  // namespace ks
