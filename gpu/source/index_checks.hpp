#pragma once

#include <set>
#include <string>
#include <string_view>

// PTX knows only addresses, so an index that runs from one row of an array into the next looks like
// any other. For the debug build, each subscript therefore passes its index through a function of
// prelude.cuh, which tells the simulator how many elements the array has.

namespace ks {

struct IndexChecks {
  std::string text;  // with its lines where they were
  // It has an array whose bounds the simulator does not know, or a variable without a first value.
  bool is_worthwhile = false;
};

// Declarations are told from uses by their words alone. Where that fails the compiler objects, and
// those lines can be left as they are.
IndexChecks with_index_checks(std::string_view text, const std::set<int>& lines_to_leave = {});

}  // namespace ks
