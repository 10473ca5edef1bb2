#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpu/measure/race.hpp"

namespace ks {

// One row of the speed table.
struct Target {
  std::string filter;
  std::string work;
  std::function<SharedInput()> input;
  std::vector<std::string> assignments;
  // "copy", "empty" and "memcpy" are limits: time ÷ theirs must be at most the bound. Anything else
  // is a variant, whose time ÷ ours must be at least the bound.
  std::string yardstick;
  double bound = 0;
  Cache cache = Cache::cold;
  Backend backend = Backend::cuda;
};

// `photograph` is cropped or mirrored to each size. The H200's memory is faster, and its SMs are
// not.
std::vector<Target> speed_targets(const SharedInput& photograph, bool is_h200);

}  // namespace ks
