#pragma once

#include "gpu/core/filter.hpp"

// Pictures made from the matches.
namespace ks::similar {

// The mean of each pixel and its matches, in the input's colours.
Image denoised(const Task& task, const Image& matches, Progress& progress);

// The difference to each pixel's last match, as f32; NaN where it has fewer than k.
Image kth_difference(const Task& task, const Image& matches, Progress& progress);

}  // namespace ks::similar
