#pragma once

#include <string>
#include <vector>

#include "gpu/core/plane.hpp"
#include "gpu/core/review.hpp"

namespace ks {

// The user's corrections to the surfaces of what is open.
struct Correcting {
  SharedCorrections corrections = std::make_shared<const Corrections>();
  Layout slice;        // of the grey planes that they are for
  std::string choice;  // as --corrections would say it for this input
  // Until every slice has been read, nothing is known of them and none can be made.
  bool is_known = false;
  std::vector<std::string> notes;  // on the files that are used, and those that are not
  std::string unusable_file;       // why the input's own file is not read
  std::string why_unsaved;         // names no file, since it shows in screenshots
  bool can_undo = false;
  bool can_redo = false;
};

}  // namespace ks
