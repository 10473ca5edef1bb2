#pragma once

#include "gpu/run/explanation.hpp"

namespace ks {

// An object for one explanation, and a list of those for several.
std::string explanations_json(const std::vector<const Explanation*>& explanations);

}  // namespace ks
