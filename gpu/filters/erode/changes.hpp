#pragma once

#include "gpu/core/filter.hpp"

namespace ks::erode {

// The output as 8-bit RGB: orange where it is darker than what went in, blue where it is brighter.
Image tinted_changes(const Task& task, const Image& output, Progress& progress);

}  // namespace ks::erode
