#pragma once

#include <functional>
#include <vector>

#include "gpu/measure/batch_timer.hpp"
#include "gpu/measure/statistics.hpp"
#include "gpu/measure/verdict.hpp"

namespace ks {

struct Entry {
  const Variant* variant = nullptr;
  Block block;
};

struct RaceRow : Entry {
  Verdict verdict;
  Summary time;  // empty when refused or failed
  Cache cache = Cache::warm;

  // A wrong answer cannot win, and nor can a pitfall that happened to be right.
  [[nodiscard]] bool is_ranked() const {
    return verdict.outcome == Outcome::matches && !variant->pitfall;
  }
};

struct Race {
  SharedTask task;
  std::vector<RaceRow> rows;  // ranked ones first, fastest first
  bool used_card = false;
  Cache cache = Cache::warm;  // of the card's rows; the CPU's are always warm
  // The limits. With CUDA entries, a kernel that moves the same bytes and one that does nothing;
  // without, memcpy of the input and a parallel loop that does nothing.
  Summary copy;
  Summary empty;
  Summary host_copy;  // memcpy of the input, when there are CPU entries
};

struct RaceOptions {
  Cache cache = Cache::cold;
  double budget_seconds = 3;
  std::function<void(const Race&)> on_round;
};

// Every variant that this machine can run, each with its preferred block.
std::vector<Entry> all_entries(const Filter& filter, const Machine& machine);

// Checks each entry against the reference, then times them in shuffled rounds until each has
// settled or used up its share of the budget.
Race run_race(const Machine& machine, const Reference& reference, const std::vector<Entry>& entries,
              const RaceOptions& options, Progress& progress);

}  // namespace ks
