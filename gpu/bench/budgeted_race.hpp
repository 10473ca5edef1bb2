#pragma once

#include <string>
#include <vector>

#include "gpu/bench/race.hpp"

namespace ks {

// A race and the reference that it needs, which may take only `RaceOptions::reference_seconds`.
// A reference that takes longer is stopped, and the fastest CPU variant stands in for it.
class BudgetedRace {
 public:
  // Computes the reference.
  BudgetedRace(const SharedTask& task, std::vector<Entry> entries, RaceOptions options,
               Progress& progress);

  [[nodiscard]] const Reference& reference() const { return reference_; }
  [[nodiscard]] Race run(const Machine& machine, Progress& progress) const;

 private:
  void run_own_reference(Progress& progress);
  bool try_reference(Progress& progress);
  void leave_out_plain_loops();

  Reference reference_;
  std::vector<Entry> entries_;
  RaceOptions options_;
  std::string stand_in_;
  std::vector<std::string> warnings_;
};

}  // namespace ks
