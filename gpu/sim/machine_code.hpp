#pragma once

#include "gpu/sim/kernel.hpp"

namespace ks::sim {

// Nothing where the cubin is empty or lacks that kernel. Instructions are counted without the
// padding and the closing branch.
std::optional<MachineCode> machine_code_in(std::span<const char> cubin, std::string_view entry);

}  // namespace ks::sim
