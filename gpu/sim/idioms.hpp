#pragma once

#include "gpu/sim/emitter.hpp"

// Sound code whose loads would look like races, recognised in a function that still has its labels.
namespace ks::sim {

// A loop around atomicCAS starts from a plain read. That is only a guess, which the atomic checks,
// so it may meet other threads' atomics.
void allow_first_guesses(std::vector<Op>& ops);

// For `if (t == 0 && flag)`, the compiler lets every thread load a shared `flag`, and drops the
// value in the others. Such a load becomes speculative, and is repeated by just the lanes that use
// it.
std::vector<Op> with_speculation_undone(const std::vector<Op>& ops, Emitter& emitter);

}  // namespace ks::sim
