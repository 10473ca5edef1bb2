#pragma once

#include "gpu/sim/kernel.hpp"

namespace ks::cost {

// For a kernel whose local variables ptxas keeps in registers after all, `volatile` ones say: the
// operations that then only repeat an earlier one in the same straight code, and are dropped too.
std::vector<bool> repeats_without_local_memory(const sim::Kernel& kernel);

}  // namespace ks::cost
