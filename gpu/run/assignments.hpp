#pragma once

#include "gpu/core/filter.hpp"

namespace ks {

// The defaults, changed by each KEY=VALUE. Throws UsageError.
Settings settings_from(const Filter& filter, const std::vector<std::string>& assignments);

}  // namespace ks
