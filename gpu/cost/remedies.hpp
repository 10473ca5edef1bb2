#pragma once

#include "gpu/check/finding.hpp"
#include "gpu/cost/limits.hpp"

namespace ks::cost {

// Tries each usual remedy on the counts, and reports those that would save a quarter of the
// estimate, the greatest saving first. Doubles are no fault where `needs_doubles`.
std::vector<Finding> slow_findings(const Tally& tally, const CardFigures& card, bool needs_doubles);

}  // namespace ks::cost
