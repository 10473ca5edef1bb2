#pragma once

#include "gpu/cost/tally.hpp"

namespace ks::cost {

// The cycles that the mean warp would take with a multiprocessor to itself. A load that misses the
// L1 cache takes `miss_cycles`.
double cycles_alone(const LaunchTally& launch, double miss_cycles);

}  // namespace ks::cost
