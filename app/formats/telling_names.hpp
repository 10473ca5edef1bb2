#pragma once

#include <string_view>

// What the name of a file or a dataset says of it. Only the last part of a path counts.
namespace ks {

// "oct", "images", "rawData"
bool is_named_as_scan(std::string_view name);
// "fundus", "SLO_1", "b3_thumb"
bool is_named_as_side_picture(std::string_view name);
// "mask", "manualLayers1"
bool is_named_as_labels(std::string_view name);

}  // namespace ks
