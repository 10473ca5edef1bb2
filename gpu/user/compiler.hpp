#pragma once

#include <optional>

#include "gpu/device/module.hpp"
#include "gpu/plan/contract.hpp"
#include "gpu/plan/signature.hpp"
#include "gpu/user/excerpt.hpp"

// NVRTC, which needs no GPU.

namespace ks {

struct Compilation {
  SharedCode code;
  std::vector<Signature> kernels;    // for each of the plan's launches
  std::vector<Signature> constants;  // likewise
  Diagnostics warnings;
};

// For machines without a GPU.
constexpr int usual_architecture = 90;
constexpr int simulated_architecture = 75;

// Compiles the whole of a file of contract 1, and of a described program what its launches reach.
// Threads may share one.
class Compiler {
 public:
  // Both must outlive it. Throws CompileError.
  Compiler(const KernelSource& source, const Declaration& declaration);

  // The part of a case that is compiled in. Cases of the same form share their code.
  [[nodiscard]] std::string form_of(const KernelCase& it) const;
  // With line information, for an architecture such as 90. One that NVRTC does not know gets only
  // PTX, for the newest one before it, which the driver finishes. Throws CompileError.
  [[nodiscard]] Compilation compile(const KernelCase& it, int architecture) const;
  // As `compile`, but the launches' arguments need not fit their kernels.
  [[nodiscard]] Compilation compile_unchecked(const KernelCase& it, int architecture) const;
  // PTX for the simulator alone: not optimised, and with a check in each subscript. Throws
  // CompileError.
  [[nodiscard]] Compilation compile_for_debugging(const KernelCase& it) const;
  // Whether that build may show a bad index or an unset variable that the other hides.
  [[nodiscard]] bool may_hide_mistakes() const { return may_hide_mistakes_; }

 private:
  [[nodiscard]] std::string prelude(const KernelCase& it) const;
  [[nodiscard]] std::string epilogue(const KernelCase& it) const;
  [[nodiscard]] std::vector<std::string> texts(const Excerpt::Parts& dropped) const;
  // `architecture` is empty for the debug build.
  [[nodiscard]] Compilation attempt(const KernelCase& it, std::optional<int> architecture,
                                    std::vector<std::string> texts) const;
  [[nodiscard]] Compilation first_that_compiles(const KernelCase& it,
                                                std::optional<int> architecture) const;
  [[nodiscard]] Diagnostics explained(Diagnostics diagnostics) const;

  const KernelSource& source_;
  const Declaration& declaration_;
  std::optional<Excerpt> excerpt_;  // of a described program
  bool names_block_ = false;        // in contract 1
  std::string asked_macros_;        // likewise: those of the C headers that its directives name
  bool may_hide_mistakes_ = false;
};

inline Compilation compile(const KernelSource& source, const Declaration& declaration,
                           const KernelCase& it, int architecture) {
  return Compiler(source, declaration).compile(it, architecture);
}

// Counted as for our own kernels: without the padding and the closing branch. Nothing where
// there is only PTX.
std::optional<int> count_instructions(const Compilation& compilation, std::size_t launch = 0);

// The file that NVRTC and the line information know by this name, or null.
const SourceFile* file_compiled_as(const KernelSource& source, std::string_view name);

}  // namespace ks
