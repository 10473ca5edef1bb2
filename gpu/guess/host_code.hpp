#pragma once

#include <map>
#include <optional>

#include "gpu/source/expression.hpp"
#include "gpu/source/outline.hpp"

namespace ks {

// What a program's host code says about its first launch of a kernel. Nothing is run: names are
// followed to their first values, through macros, variables and the calls of wrappers.
class HostCode {
 public:
  // Host expressions, and the names that a description has for them.
  using Renames = std::map<std::string, std::string>;

  HostCode(const Outline& outline, const Part& kernel);

  [[nodiscard]] bool launches() const { return caller_ != nullptr; }
  // No tokens where there is no launch.
  [[nodiscard]] Tokens argument(std::size_t index) const;
  [[nodiscard]] std::optional<Number> constant_argument(std::size_t index) const;
  // Those that the launch states, each as a number or a type; empty where it is neither.
  [[nodiscard]] std::vector<std::string> template_arguments() const;
  // The type that an argument is declared to point to, or nothing.
  [[nodiscard]] std::string pointee_of_argument(std::size_t index) const;
  // With the program's own names for types replaced by what they stand for.
  [[nodiscard]] std::string plain_type(Tokens type) const;

  // Empty unless it is constant.
  [[nodiscard]] std::vector<i64> block() const;
  // As a description's expressions, or nothing where they depend on more than the renamed.
  [[nodiscard]] std::vector<std::string> grid(const Renames& renames) const;
  [[nodiscard]] std::optional<std::string> shared_bytes(const Renames& renames) const;
  // The dynamic shared memory that it opts in to for the kernel, which is 0 if it does not.
  [[nodiscard]] std::optional<std::string> shared_opt_in(const Renames& renames) const;

  // The constant values that the host copies to that symbol or pointer; none if it computes them.
  [[nodiscard]] std::vector<std::string> values_copied_to(std::string_view name) const;

 private:
  // Tokens, and the function whose names they use.
  struct Phrase {
    Tokens tokens;
    const Part* function = nullptr;
  };
  class Translator;

  [[nodiscard]] std::optional<Phrase> value_of(std::string_view name, const Part* function) const;
  [[nodiscard]] std::optional<Phrase> passed_as(std::string_view name, const Part& function) const;
  [[nodiscard]] std::vector<Phrase> sides_of(Phrase dim3) const;
  [[nodiscard]] std::optional<Number> constant(const Phrase& phrase) const;
  [[nodiscard]] std::vector<std::string> values_in(const Phrase& list) const;

  const Outline& outline_;
  const Part* caller_ = nullptr;
  Chevrons launch_;
  std::vector<Tokens> arguments_;
};

// As a description writes it: a real always has a point.
std::string number_literal(Number number);
// The name that a parameter declares; empty if it has none.
std::string_view declared_name(Tokens parameter);

}  // namespace ks
