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
  bool takes_other_input = false;   // so those that were named need not have its pixels
};

// If the first input has a record. Several screenshots are a stack of images.
std::optional<Screenshot> screenshot_among(const std::vector<std::string>& inputs);

// The input that was named with it, or else the one beside it or in a folder beside it; null if
// none has the pixels that it shows. `asked` is laid over the way that it was read.
std::shared_ptr<const Source> source_of(const Screenshot& screenshot,
                                        const SourceOptions& asked = {});

// "shot.png shows scan.tif (768×496 u8), which is not beside it"
std::string missing_text(const Screenshot& screenshot);
// For an input that was turned by flags, or taken though it is another: a warning, or nothing if
// the samples are those that it shows.
std::string hash_warning(const Screenshot& screenshot, const Input& input);

}  // namespace ks
