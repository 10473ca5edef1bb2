#pragma once

#include "app/sources/source.hpp"
#include "ui/model/record.hpp"

// Opening a screenshot as the experiment that it shows.
namespace ks {

struct Screenshot {
  Path path;  // absolute
  Record record;
  std::vector<std::string> inputs;  // named with it, in place of a search
  std::string recorded_variant;     // with its block; flags may put another into the record
};

// If the first input has a record. Several screenshots are a stack of images.
std::optional<Screenshot> screenshot_among(const std::vector<std::string>& inputs);

// The input that was named with it, or else the one beside it or in a folder beside it; null if
// there is none. `asked` is laid over the way that it was read.
std::shared_ptr<const Source> source_of(const Screenshot& screenshot,
                                        const SourceOptions& asked = {});

// "shot.png shows scan.tif (768×496 u8), which is not beside it"
std::string missing_text(const Screenshot& screenshot);
// A warning, or nothing if the samples are those that it shows.
std::string hash_warning(const Screenshot& screenshot, const Input& input);

}  // namespace ks
