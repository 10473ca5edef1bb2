#pragma once

#include "app/sources/part.hpp"

// Which of a folder's files are the slices of its stack, and in what order.
namespace ks {

bool is_hidden(const Path& path);

// Throws UnknownFormat if it has files but no images.
PartGroup open_folder(const Path& folder, const SourceOptions& options);
// The files that a DICOMDIR lists.
PartGroup open_dicom_directory(const SourcePart& directory, const SourceOptions& options);

}  // namespace ks
