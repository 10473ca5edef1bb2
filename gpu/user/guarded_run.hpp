#pragma once

#include "gpu/measure/run.hpp"

namespace ks {

// A run on buffers of its own, with a known pattern around each and all over the output.
class GuardedRun {
 public:
  GuardedRun(const Machine& machine, const Request& request);

  [[nodiscard]] const Run& run() const { return run_; }
  // Both throw StrayAccess, saying where. The first runs a user's kernel in its checked form, and
  // includes the second.
  void check_addresses(Progress& progress) const;
  void check_guards() const;

 private:
  const Machine& machine_;
  Run run_;
};

}  // namespace ks
