#pragma once

#include "gpu/bench/sweep.hpp"

namespace ks {

// What a sweep can vary: `axes_of` the experiment and, if its inputs are samples that have one,
// their own setting: the `row` of sample:band, or the `length` of two sample:series.
std::vector<Axis> axes_for(const Experiment& experiment, const std::vector<std::string>& inputs);

}  // namespace ks
