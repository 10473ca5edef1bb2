#pragma once

#include <vector>

#include "gpu/filters/trace/levels.hpp"

namespace ks::trace {

// A slice's survey on the host: call of_samples, fill the cells, and finish. A copy that is made
// before the last step can be finished with another leaning.
class HostSurvey {
 public:
  HostSurvey(int width, int height)
      : memory_(static_cast<std::size_t>(Survey::bytes_for(width, height))),
        width_(width),
        across_(ceil_div(width, cell_side)),
        down_(ceil_div(height, cell_side)),
        cells_(static_cast<std::size_t>(across_ * down_)) {}

  [[nodiscard]] Survey found() { return {memory_.data(), width_}; }
  [[nodiscard]] Plane<u16> cells() { return {cells_.data(), across_, down_, across_}; }

  template <class T>
  void of_samples(Plane<const T> image, Extremes extremes, Treatments allowed);
  // `input` still has the rows that are skipped.
  void finish(const View& input, const Params& params);

 private:
  std::vector<u8> memory_;
  int width_;
  int across_;
  int down_;
  std::vector<u16> cells_;
};

}  // namespace ks::trace
