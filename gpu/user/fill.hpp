#pragma once

#include "gpu/core/job.hpp"

namespace ks {

// Sets every sample, but not the rows' padding, to the nearest value that its type has.
Launch prepare_fill(const Device& device, const View& view, double value);

}  // namespace ks
