#pragma once

#include "gpu/plan/declaration.hpp"
#include "gpu/source/outline.hpp"

namespace ks {

// The parts of a whole program that its described launches reach, by the names that they mention.
class Excerpt {
 public:
  using Parts = std::set<const Part*>;

  // Both must outlive it. Throws CompileError for a kernel or a variable that is not there.
  Excerpt(const KernelSource& source, const Declaration& declaration);

  // Each file with only those parts, less the `dropped` ones. Lines stay where they are.
  [[nodiscard]] std::vector<std::string> texts(const Parts& dropped) const;
  [[nodiscard]] bool uses(std::string_view name) const { return used_.contains(name); }
  // Whether it uses the name, and nothing in it declares that.
  [[nodiscard]] bool borrows(std::string_view name) const;

  // A kernel's local variable may share its name with a constant of the host's, which then need not
  // compile. This is the part that the error is in, if it may be such a one; else null.
  [[nodiscard]] const Part* doubtful_part(const Diagnostic& error) const;
  // What to add to the compiler's message, where something that was left out may be the cause.
  [[nodiscard]] std::string cause_of(const Diagnostic& error) const;
  // "__global__ void blur(const uchar* src, …)", or nothing if a macro declares it.
  [[nodiscard]] std::string signature_of(const PlannedLaunch& launch) const;

 private:
  void check_names() const;
  void check_conditions() const;
  [[nodiscard]] bool depends_on(std::size_t condition) const;
  void reach();
  void note_uses(Tokens tokens, std::vector<std::string_view>& waiting);
  [[nodiscard]] bool is_tuned(std::string_view name) const;
  [[nodiscard]] bool is_always_kept(const Part& part) const;
  [[nodiscard]] std::vector<bool> kept_tokens(const Parts& dropped) const;
  [[nodiscard]] std::string text_for(const KeptDirective& directive, bool is_in_kept_code) const;
  [[nodiscard]] std::vector<std::string> headers_left_out(bool with_usual) const;

  const KernelSource& source_;
  const Declaration& declaration_;
  Outline outline_;
  Parts reached_;
  std::set<std::string_view> used_;
  std::set<std::string_view> declared_;
};

// The name of `outer::kernel<3>` alone.
std::string bare_name(std::string_view written);

}  // namespace ks
