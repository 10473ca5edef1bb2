#pragma once

#include "app/sources/part.hpp"

namespace ks {

// Takes a fundus picture or a thumbnail out of a folder's scans, with a note. It is of another size
// than the scans, and either not named like them, or square and at one end of them.
void pass_over_odd_pictures(PartGroup& folder);

}  // namespace ks
