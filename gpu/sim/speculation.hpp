#pragma once

#include "gpu/sim/emitter.hpp"

namespace ks::sim {

// For `if (t == 0 && flag)`, the compiler lets every thread load a shared `flag`, and drops the
// value in the others. Such a load becomes speculative, and is repeated by just the lanes that use
// it. For a function that still has its labels.
std::vector<Op> with_speculation_undone(const std::vector<Op>& ops, Emitter& emitter);

}  // namespace ks::sim
