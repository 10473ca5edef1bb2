#pragma once

#include "gpu/sim/kernel.hpp"

namespace ks::sim {

// Nothing where the cubin is empty or lacks that kernel. Instructions are counted without the
// padding and the closing branch.
std::optional<MachineCode> machine_code_in(std::span<const char> cubin, std::string_view entry);

// Of one of our kernels, from the table that the build made. Nothing in a build of PTX alone.
std::optional<MachineCode> built_in_machine_code(std::string_view entry);

}  // namespace ks::sim
