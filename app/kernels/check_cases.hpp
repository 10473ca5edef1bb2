#pragma once

#include "gpu/core/filter.hpp"

namespace ks {

// A case that can be given on a command line.
struct CheckCase {
  std::vector<std::string> inputs;
  std::vector<std::string> assignments;  // KEY=VALUE
  const Variant* variant = nullptr;
  SampleType type = SampleType::u8;
  bool is_beyond_plain = false;  // larger than the size that findings are best told on
};

// Ragged sizes, smallest first, in each of the kernel's types, with parameters from all over their
// ranges and every combination of its tuning constants. The same each time.
std::vector<CheckCase> cases_for(const Filter& filter, const UserKernel& kernel);

// Not if the variant is the reference itself, or if that is the stored output of some other input.
bool has_reference_for_cases(const Filter& filter, const Variant& variant);

// Throws Refusal for a size at which a described output would be empty.
Request request_for(const Filter& filter, const CheckCase& check_case);

}  // namespace ks
