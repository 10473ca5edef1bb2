#pragma once

#include "app/kernels/trials.hpp"
#include "gpu/measure/verdict.hpp"

namespace ks {

// What the simulator made of a kernel's trials. The numbers are places in the list of trials.
struct SimulatedTrials {
  struct Failure {
    Verdict verdict;
    std::size_t seen_in = 0;   // the trial that the verdict speaks of
    std::size_t smallest = 0;  // that fails in the same way
  };

  std::vector<std::size_t> sound;
  std::vector<std::size_t> refused;   // by the kernel's declarations, or as a card would
  std::vector<std::size_t> left_out;  // to keep to the budget
  std::string refusal;
  std::string why_unable;          // if there are trials that the simulator cannot run
  std::optional<Failure> failure;  // the trials end at the first

  [[nodiscard]] bool is_checked() const { return !sound.empty() && why_unable.empty(); }
};

// About three seconds on two cores.
constexpr u64 trials_budget = 150'000'000;

// Every size with the default settings comes first, so that the budget hides no size for the sake
// of a parameter's value.
SimulatedTrials simulate_trials(const Filter& filter, const std::vector<Trial>& trials,
                                const Simulation& simulation, u64 budget, Progress& progress);

}  // namespace ks
