#pragma once

#include <string>

#include "gpu/bench/results.hpp"

// Races as they are kept. docs/measuring.md describes the formats.
namespace ks {

// In race_json.cpp.
std::string races_json(const Races& races);
// Throws a phrase that can follow "cannot open NAME: ".
Races parse_races(std::string_view text);

// In recordings.cpp. A name is a file's, or recording:FILTER for the race that ships with us.
Races load_races(const std::string& name);
// Removes the saved race from a list of inputs, if there is one. Throws UsageError for two.
std::string take_races_name(std::vector<std::string>& inputs);

}  // namespace ks
