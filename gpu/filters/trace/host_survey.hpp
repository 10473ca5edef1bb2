#pragma once

#include <vector>

#include "gpu/filters/trace/levels.hpp"

namespace ks::trace {

// A slice's survey on the host. Its two parts are called in this order.
class HostSurvey {
 public:
  HostSurvey(int width, int height)
      : memory_(static_cast<std::size_t>(Survey::bytes_for(width, height))), width_(width) {}

  [[nodiscard]] Survey found() { return {memory_.data(), width_}; }

  template <class T>
  void of_samples(Plane<const T> image, Extremes extremes, Treatments allowed);
  template <class T>
  void of_cells(Plane<const T> image, Plane<const u16> cells, Treatments allowed);

 private:
  std::vector<u8> memory_;
  int width_;
};

}  // namespace ks::trace
