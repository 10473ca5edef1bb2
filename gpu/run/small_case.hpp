#pragma once

#include "gpu/core/filter.hpp"

// Cases that the simulator runs in a moment, and the budgets that it runs them with.
namespace ks {

// Tasks like the request's, with its settings and an even selection of its samples: one of a few
// ragged blocks each way, and a tiny one for kernels that are too slow for that. They are only as
// round and as large as the variant requires, and the request's own task where that is smaller.
std::vector<SharedTask> small_cases(const Request& request);

// What a task's instructions grow with: its pixels in whole warps, or its pairs of values.
double work_of(const Task& task);

// Instructions that a warp may take, beyond the usual limit, before it counts as endless: for a
// user's kernel, enough to go through the largest window that the parameters could mean.
u64 leeway_for(const Request& request);

// Instructions for a small case. Enough for every warp of a block of a user's kernel to pass its
// own limit, so that an endless loop with a barrier in it is still named.
u64 small_case_budget(const Simulation& simulation, const Request& request);

}  // namespace ks
