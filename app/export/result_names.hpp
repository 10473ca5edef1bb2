#pragma once

#include <string>
#include <vector>

namespace ks {

// For each input, a name that no other has and that is not "summary": its own without the
// extension, or else with its folders in front, or else with its extension, or else with a number.
std::vector<std::string> result_names(const std::vector<std::string>& inputs);

}  // namespace ks
