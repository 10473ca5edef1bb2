#pragma once

#include "app/sources/part.hpp"

// The XML export of Heidelberg's Spectralis: pictures with arbitrary names, and an .xml that lists
// them with their scales and places.
namespace ks {

bool is_spectralis_list(const Path& path);
bool lies_beside_spectralis_list(const Path& path);

// The B-scans of the selected series of these lists. It has no parts if none of them is there.
PartGroup open_spectralis_export(const std::vector<Path>& lists, const SourceOptions& options);

}  // namespace ks
