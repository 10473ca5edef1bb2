#pragma once

#include "gpu/sim/kernel.hpp"

// What is worked out from the flow of control, once a function has been decoded.
namespace ks::sim {

// Takes the labels out, points the branches at operations, and gives each the place where its lanes
// meet again: its immediate post-dominator, as on a GPU. `first` is where the function will start
// among the kernel's operations. Throws Unsupported for a label that is missing.
void link_branches(std::vector<Op>& ops, u32 first);

// Those of the slots that some path reads before it has written them. For a function that still has
// its labels.
std::vector<Slot> read_before_written(std::span<const Op> ops, std::vector<Slot> slots);

// The slots that the function writes, and whose values outlive a stretch of straight code.
std::vector<Slot> lasting_slots(std::span<const Op> ops);

// Renumbers the slots so that values within straight code share a few. PTX has a register for every
// value, and a warp's would not fit the processor's cache. `pinned` ones are never shared.
void share_slots(Kernel& kernel, std::span<const Slot> pinned);

}  // namespace ks::sim
