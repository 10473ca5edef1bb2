#pragma once

#include "gpu/bench/results.hpp"
#include "ui/gl/bridge.hpp"

namespace ks {

// Times what showing an output costs, one sample a frame so that no frame takes long. Only for the
// OpenGL thread, while nothing is being computed.
class DisplayMeter {
 public:
  DisplayMeter(const Machine& machine, const Task& task);

  // Call it after drawing a frame that began at `frame_start`. Gives the times with the last
  // sample.
  std::optional<DisplayTimes> take_sample(Bridge& bridge, Clock::time_point frame_start);

 private:
  Image on_host_;
  std::optional<DeviceImage> on_card_;
  bool has_texture_;
  std::optional<InteropTexture> texture_;
  std::vector<double> from_card_;
  std::vector<double> from_host_;
  std::vector<double> drawing_;
};

}  // namespace ks
