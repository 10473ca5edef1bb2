#pragma once

#include <string>

#include "app/sources/source.hpp"

// Declared rather than included: CLI11 would slow every file that includes Options.
namespace CLI {
class App;
}

namespace ks {

// The flags that say how inputs are read, for every command that takes inputs.
void add_source_flags(CLI::App& command, SourceOptions& options);

struct ApplyOptions {
  std::string picture;
  std::string height_map;
  std::string confidence;
  double refractive_index = 1;
  bool names_files = false;
  bool is_for_each = false;
  std::string format;  // of the files of --each
};

void add_apply_flags(CLI::App& command, ApplyOptions& options);

}  // namespace ks
