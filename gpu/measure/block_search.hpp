#pragma once

#include "gpu/measure/race.hpp"

namespace ks {

// The variant with each block shape that is worth trying; a user's, with each in every combination
// of its tuning constants.
std::vector<Entry> every_block(const Variant& variant);

// The few fastest of those in a race, and the variant with its preferred block. Among many shapes
// the fastest is partly the luckiest, so these are measured again before one is chosen.
std::vector<Entry> leading_blocks(const Variant& variant, const Race& survey);
// The first of a race of those, unless none could be ranked.
std::optional<Entry> winner_of(const Variant& variant, const Race& leaders);

// The variant itself or, for a user's, the one with other constants that has this name; else null.
const Variant* tuning_named(const Variant& variant, std::string_view name);

}  // namespace ks
