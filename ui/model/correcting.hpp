#pragma once

#include <string>

#include "gpu/core/plane.hpp"
#include "gpu/core/review.hpp"

namespace ks {

// The user's corrections to the surfaces of what is open.
struct Correcting {
  SharedCorrections corrections = std::make_shared<const Corrections>();
  Layout slice;  // of the grey planes that they are for
  std::string file;
  std::string problem;  // why that file does not hold them
  bool can_undo = false;
  bool can_redo = false;
};

}  // namespace ks
