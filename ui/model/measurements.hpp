#pragma once

#include <optional>
#include <set>

#include "ui/model/chosen.hpp"

namespace ks {

enum class Measurement : u8 { race, blocks, best_block, sweep };

struct RacePlan {
  std::set<const Variant*> left_out;
  Cache cache = Cache::cold;
  double budget_seconds = default_budget_seconds;
};

// Races that were run here, and what they were asked to measure.
struct Measured {
  SharedTask task;
  Cache cache = Cache::cold;
  Races races;  // empty until there is one
};

// What has been measured here of the chosen filter, and how the next measurement will be made.
struct Measurements {
  RacePlan plan;
  Measured race;
  Measured block_race;
  Measured sweep;
  std::optional<Measurement> under_way;
  double progress = 0;

  // Only the GPU's cache can be cold, so a race of CPU variants alone is warm whatever the plan.
  [[nodiscard]] bool races_on_card(const Chosen& chosen) const;
  [[nodiscard]] const Measured& of(Measurement kind) const;
  // Whether measuring again would measure the same.
  [[nodiscard]] bool is_current(Measurement kind, const Chosen& chosen) const;
};

}  // namespace ks
