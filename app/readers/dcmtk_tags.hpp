#pragma once

#include <dcmtk/dcmdata/dcitem.h>

#include "app/formats/formats.hpp"

// What a DICOM file's tags say. `data` is its data set, and `frame` a frame's functional groups, or
// null where it has none.
namespace ks::readers {

// These three take a null item for an empty one.
std::string text_in(DcmItem* item, const DcmTagKey& tag);
std::optional<double> real_in(DcmItem* item, const DcmTagKey& tag, unsigned index = 0);
std::optional<int> whole_in(DcmItem* item, const DcmTagKey& tag);
std::vector<DcmItem*> items_in(DcmItem* item, const DcmTagKey& tag);

// The item that has a tag: an enhanced file has one for each frame or for all, and an older file
// has the tag at the top.
DcmItem* holder(DcmItem* data, DcmItem* frame, const DcmTagKey& group, const DcmTagKey& tag);

Rescale rescale_in(DcmItem* data, DcmItem* frame);
SlicePlace place_in(DcmItem* data, DcmItem* frame, int index);
// For indices of that kind, as an Encoding has it. Throws if it cannot be read.
Palette palette_in(DcmItem* item, char kind);

}  // namespace ks::readers
