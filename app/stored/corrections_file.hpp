#pragma once

#include "app/sources/source.hpp"
#include "gpu/core/review.hpp"

namespace ks {

// What corrections were made on. They mean nothing on a stack of another shape or reading.
struct CorrectedStack {
  Size slice;
  int slice_count = 0;
  SourceOptions reading;  // only what decides which sample lies where

  CorrectedStack() = default;
  CorrectedStack(const Source& source, const Layout& grey);
  bool operator==(const CorrectedStack&) const = default;
};

// Where the window keeps a source's corrections: beside it or, where it cannot, in the state
// folder. The file need not exist.
Path usual_corrections_file(const Source& source);

// Throws, naming the first correction that lies outside the stack.
void require_inside(const Corrections& corrections, const CorrectedStack& stack);

std::string corrections_json(const Corrections& corrections, const CorrectedStack& stack);
// These two throw unless the corrections were made on such a stack.
Corrections parse_corrections(std::string_view text, const CorrectedStack& stack);
Corrections load_corrections(const Path& path, const CorrectedStack& stack);

}  // namespace ks
