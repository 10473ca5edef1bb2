#pragma once

#include "app/sources/part.hpp"

namespace ks {

// These make a group's DICOM files one volume, whatever their names.

// Keeps the selected series, or else the one with the most slices.
void select_series(PartGroup& group, const Selection& selection);
// Keeps one echo, orders them by position or else by instance number, and takes the slices' spacing
// from the positions. Does nothing unless they are all of one series.
void order_series(PartGroup& group, const Selection& selection);

}  // namespace ks
