#pragma once

#include <optional>

#include "gpu/core/progress.hpp"
#include "gpu/core/sample_type.hpp"

namespace ks {

// How much there is to see in the window, from least to most.
enum class Activity : u8 {
  still,
  live,     // only the live time changes
  working,  // a result is on its way, with its progress
  moving,   // the user is at it, or a stack is playing
};

// Decides when the window draws a frame, so that one which is left alone costs next to nothing.
class Pacer {
 public:
  explicit Pacer(Clock::time_point now) : last_moving_(now) {}

  // Call it once for each turn of the window's loop.
  bool wants_frame(Clock::time_point now, Activity activity);
  // How long the loop may wait for an event before its next turn.
  [[nodiscard]] double patience_seconds() const { return pace_ >= Activity::working ? 0 : 0.05; }
  [[nodiscard]] bool is_at_rest() const { return pace_ < Activity::working; }
  // Known while frames have been following each other as fast as they can for a while.
  [[nodiscard]] std::optional<double> frames_per_second() const { return rate_; }

 private:
  void count_frame(Clock::time_point now);

  Activity pace_ = Activity::still;
  Clock::time_point last_moving_;
  Clock::time_point last_working_;
  Clock::time_point last_frame_;
  Clock::time_point counted_since_;
  int counted_frames_ = 0;
  std::optional<double> rate_;
};

}  // namespace ks
