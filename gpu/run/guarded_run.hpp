#pragma once

#include "gpu/run/run.hpp"

namespace ks {

// A run on buffers of its own, with a known pattern around each and all over the output.
class GuardedRun {
 public:
  GuardedRun(const Machine& machine, const Request& request);

  [[nodiscard]] const Run& run() const { return run_; }
  // Runs a user's kernel in its checked form, then `check_guards`.
  void check_addresses(Progress& progress) const;
  // Throws StrayAccess, saying where, if the pattern or the input has changed.
  void check_guards() const;

 private:
  const Machine& machine_;
  Run run_;
};

}  // namespace ks
