#pragma once

#include "gpu/check/inspection.hpp"
#include "gpu/core/staging.hpp"

namespace ks {

// What the simulator made of a user's kernel on a small case, before a GPU got it.
struct Screening {
  std::vector<Finding> findings;  // with no pixels, unless the case was the task itself
  bool is_stopped = false;        // it did what stops or hangs a GPU
  std::string note;               // why the simulator could not tell, if so
};

// What one launch of a request gave.
struct RunResult {
  SharedImage image;                     // null where the output stays in the run's own buffer
  double microseconds = 0;               // of a timed launch
  std::vector<LaunchTime> launch_times;  // from another process, if there were several
  std::shared_ptr<const Screening> screening;    // null unless a user's kernel went to a GPU
  std::shared_ptr<const Inspection> inspection;  // null unless it was simulated

  // Those of the simulated launch, or of the screening before a launch on a GPU.
  [[nodiscard]] std::vector<Finding> findings() const {
    if (inspection) return inspection->findings;
    return screening ? screening->findings : std::vector<Finding>{};
  }
  // The simulator ended the launch at a mistake, so the output is unfinished.
  [[nodiscard]] bool is_stopped() const { return inspection && inspection->is_stopped; }
};

}  // namespace ks
