#pragma once

#include "gpu/core/filter.hpp"

namespace ks::sobel {

// Float results may differ by 1e-5 of the largest finite |sample| before the threshold, and where a
// window holds inf or NaN, any value that is not finite will do. Integers get no tolerance.
bool tolerates(const Task& task, int x, int y, double sample);

}  // namespace ks::sobel
