#pragma once

#include <string>

#include "gpu/core/input.hpp"

namespace ks {

// The simulator's targets as a Markdown table. It needs no GPU.
std::string simulator_table(const SharedInput& photograph);

}  // namespace ks
