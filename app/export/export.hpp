#pragma once

#include "app/formats/formats.hpp"

namespace ks {

// Writes the format that the extension names. Throws UsageError, before anything is computed, if
// that format cannot hold these outputs exactly.
void export_outputs(const Path& path, const Outputs& outputs);

}  // namespace ks
