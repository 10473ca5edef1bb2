#pragma once

#include "gpu/measure/run.hpp"

namespace ks {

// The kernel wrote where it must not. Anything else on the card may be damaged too.
struct StrayWrite : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A run on buffers of its own, with a known pattern around each and all over the output.
class GuardedRun {
 public:
  GuardedRun(const Machine& machine, const Request& request);

  [[nodiscard]] const Run& run() const { return run_; }
  // Throws StrayWrite, saying where.
  void check_guards() const;

 private:
  Run run_;
};

}  // namespace ks
