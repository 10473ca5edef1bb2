#pragma once

#include "gpu/core/filter.hpp"

namespace ks::minconv {

// Picks a and b. Refuses NaN, -inf, and integers whose sums could overflow.
void plan(Task& task);

// The line through (x, y) of the last pass, or the two series.
Convolution convolution_at(const Task& task, const Image& output, int x, int y);

}  // namespace ks::minconv
