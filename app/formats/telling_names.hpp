#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

// What the name of a file or a dataset says of it, and how much of a path is needed to tell it.
namespace ks {

// In these three, only the last part of a path counts.
// "oct", "images", "rawData"
bool is_named_as_scan(std::string_view name);
// "fundus", "SLO_1", "b3_thumb"
bool is_named_as_side_picture(std::string_view name);
// "mask", "manualLayers1"
bool is_named_as_labels(std::string_view name);

// Each path with only as many of its last parts as tell all the files apart, since folders are
// often named after patients or users.
std::map<std::string, std::string> telling_paths(const std::set<std::string>& paths);
// Where several keys start at one place, the longest is replaced.
std::string with_replacements(std::string_view text,
                              const std::map<std::string, std::string>& replacements);

}  // namespace ks
