#include "ui/model/live.hpp"

#include <ranges>

#include "gpu/measure/statistics.hpp"

namespace ks {

double Live::microseconds() const {
  std::vector<double> recent;
  for (const LiveTime& time : times | std::views::reverse | std::views::take(15)) {
    recent.push_back(time.microseconds);
    if (time.is_first_of_request) break;
  }
  return summarise(recent).median;
}

}  // namespace ks
