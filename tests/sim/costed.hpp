#pragma once

#include "gpu/run/explanation.hpp"
#include "tests/sim/tiny_kernel.hpp"
#include "tests/support/kernels.hpp"

namespace ks::test {

constexpr const char* of_floats = "#pragma kernelscope types f32\n";

// A kernel that declares a filter, explained for an H200.
class Costed {
 public:
  Costed(const std::string& text, const SharedInput& input, const ExplainOptions& options = {})
      : text_(text), kernel_("tiny.cu", {{"tiny.cu", text}}, nullptr) {
    const Filter& filter = *kernel_.new_filter();
    const Variant& variant = kernel_.variants().front();
    Progress progress;
    it = explain(
        Machine{},
        {plan_task(filter, input, Settings(filter.params)), &variant, variant.blocks.preferred},
        options, progress);
  }

  [[nodiscard]] const cost::Counts& at(const std::string& words) const {
    return it.profile.lines.at({"tiny.cu", line_of(text_, words)});
  }

  // The findings are one, of the kind and on a line that is marked, or none where nothing is.
  [[nodiscard]] testing::AssertionResult is_as_marked() const {
    const bool has_mark = text_.find("// <- ") != std::string::npos;
    const bool is_right = it.findings.size() == (has_mark ? 1 : 0) &&
                          (!has_mark || is_marked(text_, it.findings.front()));
    return testing::AssertionResult(is_right) << text_ << findings_text(it.findings);
  }

  Explanation it;

 private:
  std::string text_;
  UserKernel kernel_;
};

inline Explanation explained_variant(const std::string& filter_name, const std::string& name,
                                     const std::string& input, const ExplainOptions& options = {}) {
  const Filter& filter = filter_named(filter_name);
  const Variant& variant = filter.variant(name);
  Progress progress;
  return explain(Machine{},
                 {plan_task(filter, sample(input), Settings(filter.params)), &variant,
                  variant.blocks.preferred},
                 options, progress);
}

}  // namespace ks::test
