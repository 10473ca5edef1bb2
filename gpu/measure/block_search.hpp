#pragma once

#include "gpu/measure/race.hpp"

namespace ks {

// The variant with each block shape that is worth trying.
std::vector<Entry> every_block(const Variant& variant);

// The few fastest of a race of blocks, and the preferred one. Among many shapes the fastest is
// partly the luckiest, so these are measured again before one is chosen.
std::vector<Entry> leading_blocks(const Variant& variant, const Race& survey);

}  // namespace ks
