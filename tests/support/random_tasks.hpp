#pragma once

#include <string>

#include "gpu/core/filter.hpp"

namespace ks::test {

// The same task for the same index. The first are tiny; later ones are ragged, of every sample
// type, with ties, NaN and infinities, and with settings from all over the filter's table.
SharedTask random_task(const Filter& filter, int index);

// Enough to repeat a failure from its message.
std::string describe(const Request& request);

// About how many steps the reference takes.
double steps_of(const Task& task);

}  // namespace ks::test
