#pragma once

#include "gpu/device/kernel_facts.hpp"
#include "gpu/run/run.hpp"

namespace ks {

// The kernels of one run on a GPU. A description's several launches are listed one by one, each
// with its time. `recorded` is the same request on a stream that no other thread uses, and
// `microseconds` is about how long a run takes.
std::vector<KernelFacts> facts_of_run(const Run& recorded, const Run& timed, double microseconds,
                                      Progress& progress);

}  // namespace ks
