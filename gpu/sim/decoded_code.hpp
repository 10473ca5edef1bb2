#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "gpu/device/module.hpp"
#include "gpu/sim/kernel.hpp"

namespace ks::sim {

// A user's code, parsed and decoded once for all the simulators that load it. `check` makes one of
// those for each of its hundreds of cases. Any thread may call it.
class DecodedCode {
 public:
  // It may be used for as long as the code lives.
  static DecodedCode& of(const SharedCode& code);

  explicit DecodedCode(const Code& code) : code_(code) {}

  // Both throw Unsupported.
  const Module& module();
  std::shared_ptr<const Kernel> kernel(const std::string& entry);

 private:
  const Code& code_;
  std::recursive_mutex mutex_;
  std::optional<Module> module_;
  std::map<std::string, std::shared_ptr<const Kernel>> kernels_;
};

}  // namespace ks::sim
