#pragma once

#include "gpu/check/finding.hpp"
#include "gpu/check/touch.hpp"
#include "gpu/sim/memory.hpp"

namespace ks {

// Two accesses to one byte that nothing orders.
struct DataRace {
  struct Side {
    sim::Witness witness;
    Touch touch;
  };

  Side earlier;
  Side later;
  const sim::Region& region;
  u32 offset;
  bool has_fences;     // the kernel has passed one
  bool lacks_acquire;  // a fence after the flag or lock is read would have ordered them
};

Finding finding_for(const DataRace& race);

}  // namespace ks
