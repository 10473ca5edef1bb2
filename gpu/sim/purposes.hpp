#pragma once

#include "gpu/sim/emitter.hpp"

namespace ks::sim {

// Gives each load and atomic of a function its `purpose`, which tells sound idioms from data races.
// The branches must have been linked, for a function that starts at `first`.
void find_purposes(std::span<Op> ops, u32 first, const Emitter& emitter);

}  // namespace ks::sim
