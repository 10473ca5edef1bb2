#pragma once

#include "app/formats/array.hpp"
#include "app/formats/formats.hpp"

namespace ks {

// A letter for each side: those selected, else the file's, else a guess, which is noted unless it
// is the plain one. Colours are s. Throws if the array has too few or too many sides.
std::string select_axes(const Array& array, const Selection& selection, Contents& contents);

// Whether the short side beside these two is likelier an image's channels than a few slices.
bool looks_like_channels(i64 side, i64 height, i64 width);

}  // namespace ks
