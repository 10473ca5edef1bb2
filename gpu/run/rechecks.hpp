#pragma once

#include "gpu/run/run.hpp"

// Two kinds of mistake escape a run of the code that a GPU gets, and each has a run of its own.
// - Optimising gives an unset variable some value, turns two indices into one address, and makes a
//   skipped barrier look like an early return. A debug build of a user's kernel keeps all three.
// - A flag or a counter may order two accesses only because one block happened to come first. Then
//   the opposite order shows a data race.
// Both take the request's own input if that is quick, and else a small case.
namespace ks {

// Instructions for each of those runs. A debug build takes up to ten times as many as the other.
constexpr u64 recheck_budget = 5'000'000;

// Adds their findings to those of the request's own run, and takes out what follows from them.
// Returns the instructions that they took.
u64 recheck(const cudaDeviceProp& gpu, const Request& request, Inspection& inspection,
            Progress& progress, u64 budget = recheck_budget);

}  // namespace ks
