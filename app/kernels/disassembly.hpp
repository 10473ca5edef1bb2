#pragma once

#include "ui/model/explained.hpp"

namespace ks {

// Has ptxas finish the PTX that was simulated, for an architecture such as 90, and nvdisasm list
// the result. Both come with NVIDIA's toolkit, and are looked for beside NVRTC, then on PATH.
Disassembly disassemble(const cost::Profile& profile, int architecture, Progress& progress);

}  // namespace ks
