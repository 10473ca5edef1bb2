#pragma once

#include <optional>

#include "gpu/device/module.hpp"
#include "gpu/user/contract.hpp"

// NVRTC, which needs no card.

namespace ks {

struct Compilation {
  SharedCode code;
  std::string entry;  // the mangled name of `kernel`
  Diagnostics warnings;
};

// For machines without a card.
constexpr int usual_architecture = 90;

// The part of a case that is compiled in. Cases with the same prelude share their code.
std::string prelude_of(const KernelSource& source, const Declaration& declaration,
                       const KernelCase& it);

// With line information, for an architecture such as 90. One that NVRTC does not know gets only
// PTX, for the newest one before it, which the driver finishes. Throws CompileError.
Compilation compile(const KernelSource& source, const Declaration& declaration,
                    const KernelCase& it, int architecture);

// Counted as for our own kernels: without the padding and the closing branch. Nothing where
// there is only PTX.
std::optional<int> count_instructions(const Compilation& compilation);

// The file that NVRTC and the line information know by this name, or null.
const SourceFile* file_compiled_as(const KernelSource& source, std::string_view name);

}  // namespace ks
