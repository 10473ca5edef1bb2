#pragma once

#include "app/sources/part.hpp"

namespace ks {

// Of the files that share an OME image, keeps those of the selected channel, in the order of their
// times and slices. Other parts stay as they are.
void join_ome_files(std::vector<SourcePart>& parts, const Selection& selection);

}  // namespace ks
