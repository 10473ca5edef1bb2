#pragma once

#include "gpu/run/explanation.hpp"

namespace ks {

// The findings, the limits, the counts and the hottest lines. Several variants stand side by side.
std::string explanations_report(const std::vector<const Explanation*>& explanations,
                                bool as_markdown);

}  // namespace ks
