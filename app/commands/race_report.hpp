#pragma once

#include <string>

#include "gpu/measure/race.hpp"

namespace ks {

std::string race_table(const Race& race, const Machine& machine);
// Format 1, which docs/commands.md describes.
std::string race_json(const Race& race, const Machine& machine);
std::string race_csv(const Race& race);

}  // namespace ks
