#pragma once

#include "gpu/explain/finding.hpp"
#include "gpu/sim/simulator.hpp"

namespace ks {

struct InspectionOptions {
  // A warp that executes more instructions than this is endless. By default a million, and a
  // thousand more for each sample of the job's arrays that a thread has to itself.
  std::optional<u64> instruction_limit;
  // For all warps together. Past it, `inspect` throws sim::OverBudget.
  u64 total_budget = std::numeric_limits<u64>::max();
};

// What a simulated run showed.
struct Inspection {
  std::vector<Finding> findings;  // one for each cause
  // The kernel did what stops or hangs a card, so the run ended there, with its output unfinished.
  bool is_stopped = false;
  std::string printed;   // by its printf
  u64 instructions = 0;  // of warps
};

// Runs a job that was prepared on the simulator once, with every check. Its input counts as
// read-only, and its output as unwritten. Throws Refusal for what the simulator cannot run, and
// Cancelled.
Inspection inspect(const Simulator& simulator, const Job& job, const Launch& launch,
                   const InspectionOptions& options, Progress& progress);

}  // namespace ks
