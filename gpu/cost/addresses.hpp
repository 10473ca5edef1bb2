#pragma once

#include "gpu/sim/kernel.hpp"

namespace ks::cost {

// Where the addresses of some accesses come from.
struct AddressWork {
  std::vector<u32> ops;  // the arithmetic that makes them
  bool varies = false;   // from lane to lane, as far as a compiler can tell
};

AddressWork address_work_of(const sim::Kernel& kernel, std::span<const u32> accesses);

}  // namespace ks::cost
