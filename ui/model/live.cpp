#include "ui/model/live.hpp"

#include <ranges>

#include "gpu/bench/statistics.hpp"

namespace ks {

std::optional<double> Live::microseconds() const {
  if (!result || !result->microseconds) return std::nullopt;
  std::vector<double> recent;
  for (const LiveTime& time : times | std::views::reverse | std::views::take(15)) {
    recent.push_back(time.microseconds);
    if (time.is_first_of_request) break;
  }
  return summarise(recent).median;
}

}  // namespace ks
