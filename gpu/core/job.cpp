#include "gpu/core/job.hpp"

#include "gpu/core/progress.hpp"

namespace ks {

Launch in_sequence(std::vector<Launch> steps) {
  if (steps.size() == 1) return std::move(steps.front());
  return [all = std::move(steps)](Progress& progress) {
    for (int stage = 0; const Launch& step : all) {
      progress.enter_stage(stage++, static_cast<int>(all.size()));
      step(progress);
    }
    progress.enter_stage(0, 1);
  };
}

}  // namespace ks
