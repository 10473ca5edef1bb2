#pragma once

#include "gpu/sim/kernel.hpp"

// Which bits of a result depend on undefined bits of its operands. No instruction needs a rule of
// its own: it is executed with those bits set in several ways, and the bits that change depend on
// them. So garbage that is masked, shifted or chosen away is gone, as it is on a GPU.
namespace ks {

// For a computation: `undefined` shadows `registers`, and gets a slot for each of the results.
std::array<sim::Lanes, 4> undefined_results(const sim::Op& op, const sim::Lanes* registers,
                                            const sim::Lanes* undefined, sim::LaneMask lanes);

// For an atomic: the old value, then its two operands.
u64 undefined_result(sim::Combine combine, const std::array<u64, 3>& values,
                     const std::array<u64, 3>& undefined);

}  // namespace ks
