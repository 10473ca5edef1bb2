#pragma once

#include <functional>

#include "gpu/core/job.hpp"

namespace ks {

// Work that can be cut into bands of whole items: rows of blocks, say.
struct Workload {
  int items;
  double instructions_per_item;  // over all its threads; a guess on the high side
};

// Launches the work in bands of about 30 ms, far from a display's watchdog and quick to cancel.
// Nearly always that is one band, and then nothing waits.
Launch in_bands(const Card& card, Workload work, std::function<void(int first, int count)> launch);

}  // namespace ks
