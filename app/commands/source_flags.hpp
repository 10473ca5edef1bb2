#pragma once

#include <CLI/CLI.hpp>

#include "app/io/source.hpp"

namespace ks {

// The flags that say how inputs are read, for every command that takes inputs.
void add_source_flags(CLI::App& command, SourceOptions& options);

}  // namespace ks
