#pragma once

#include "gpu/source/source_text.hpp"

namespace ks {

// Lines of contract 2 for a program that has none, from its kernel's signature and its own launch.
// The simulator has seen them keep to their arrays and fill the output. `kernel` chooses among
// several by name. Throws CompileError, saying what is unclear.
std::string guess_description(const KernelSource& source, const CompilerFlags& flags,
                              const std::string& kernel = {});

}  // namespace ks
