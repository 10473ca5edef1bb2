#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gpu/core/input.hpp"
#include "ui/model/source_options.hpp"

namespace ks {

// What a screenshot was of, while the user is asked where that is.
struct MissingInput {
  std::string screenshot;
  std::string description;
};

// A file that may be headerless samples, while the user looks for their layout.
struct RawPrompt {
  std::string path;
  RawLayout layout;
  u64 file_bytes = 0;
  SharedInput preview;
  std::string mismatch;  // empty when the layout fits
};

// What is open, and the questions that opening something has raised.
struct InputState {
  SharedInput current;
  std::string source_name;  // the first input's, without its folder or extension
  SourceOptions reading;
  int slice = 0;
  int slice_count = 1;
  bool is_loading = false;
  bool is_playing = false;
  std::optional<RawPrompt> raw_prompt;
  std::shared_ptr<const MissingInput> missing_input;
  std::vector<RecentInput> recent;  // the newest first
};

}  // namespace ks
