#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpu/device/card.hpp"

namespace ks {

// A row of the speed table for a whole stack on the GPU. One of the two bounds is set.
struct StackTarget {
  std::string filter;
  std::string work;
  std::function<bool(int x, int y, int slice)> is_bright;
  double most_reads = 0;  // as a multiple of the time to read the stack once
  double most_microseconds = 0;
};

std::vector<StackTarget> stack_targets();

// The row as a line of Markdown or, for a sweep, a line for each block. Throws if the GPU's
// surfaces are not the CPU's.
std::string stack_rows(const Machine& machine, const StackTarget& target, bool sweep);

}  // namespace ks
