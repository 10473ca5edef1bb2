#pragma once

#include <optional>

#include "gpu/user/contract.hpp"

// NVRTC, which needs no card.

namespace ks {

struct Cubin {
  std::vector<char> code;
  std::string ptx;    // that it was made from
  std::string entry;  // the mangled name of `kernel`
  Diagnostics warnings;
};

// For machines without a card.
constexpr int usual_architecture = 90;

// The part of a case that is compiled in. Cases with the same prelude share their code.
std::string prelude_of(const KernelSource& source, const Declaration& declaration,
                       const KernelCase& it);

// With line information, for an architecture such as 90. Throws CompileError.
Cubin compile(const KernelSource& source, const Declaration& declaration, const KernelCase& it,
              int architecture);

// Counted as for our own kernels: without the padding and the closing branch.
std::optional<int> count_instructions(const Cubin& cubin);

// The file that NVRTC and the line information know by this name, or null.
const SourceFile* file_compiled_as(const KernelSource& source, std::string_view name);

}  // namespace ks
