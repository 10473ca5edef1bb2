#pragma once

#include "app/formats/formats.hpp"

// Making one volume of slices that say where they lie: a DICOM file's frames, a series' files, or a
// Spectralis export's pictures. These take them in the order of their numbers, and leave notes.
namespace ks {

// Echoes and other kinds of image at the same positions are channels. Keeps the selected one.
void keep_one_kind(std::vector<SlicePlace>& slices, const Selection& selection, Contents& contents);

// Returns the mm between slices: 0 where there is no such step, as in a radial scan, and nothing
// where their places do not tell.
std::optional<double> order_by_position(std::vector<SlicePlace>& slices, Contents& contents);

}  // namespace ks
