#pragma once

#include "app/kernels/check_cases.hpp"
#include "gpu/run/verdict.hpp"

namespace ks {

// What the simulator made of a kernel's cases. The numbers are places in the list of cases.
struct SimulatedCases {
  struct Failure {
    Verdict verdict;
    std::size_t seen_in = 0;   // the case that the verdict speaks of
    std::size_t smallest = 0;  // that fails in the same way
  };

  std::vector<std::size_t> sound;
  std::vector<std::size_t> refused;   // by the kernel's declarations, or as a GPU would
  std::vector<std::size_t> left_out;  // to keep to the budget
  std::string refusal;
  std::string why_unable;          // if there are cases that the simulator cannot run
  std::optional<Failure> failure;  // the cases end at the first

  [[nodiscard]] bool is_checked() const { return !sound.empty() && why_unable.empty(); }
};

// About three seconds on two cores.
constexpr u64 cases_budget = 150'000'000;

// Every size with the default settings comes first, so that the budget hides no size for the sake
// of a parameter's value.
SimulatedCases simulate_cases(const Filter& filter, const std::vector<CheckCase>& cases,
                              const Simulation& simulation, u64 budget, Progress& progress);

}  // namespace ks
