#pragma once

#include "gpu/user/user_kernel.hpp"
#include "tests/support/fixtures.hpp"

namespace ks::test {

// Whether the finding's line ends in "// <- KIND".
inline bool is_marked(const std::string& text, const Finding& finding) {
  std::istringstream lines(text);
  std::string line;
  for (int number = 0; number < finding.place.line; ++number) std::getline(lines, line);
  return line.ends_with("// <- " + std::string(name_of(finding.kind)));
}

// A kernel in the contract's form, run once.
class KernelOutcome {
 public:
  KernelOutcome(const std::string& text, const std::string& input,
                std::optional<Simulation> simulation, const Progress* parent = nullptr)
      : text_(text) {
    const UserKernel kernel("tiny.cu", {{"tiny.cu", text}}, nullptr);
    const Filter& filter = kernel.new_filter() != nullptr
                               ? *kernel.new_filter()
                               : filter_named(kernel.declaration().filter);
    const Variant& variant = kernel.variants().front();
    const std::string type = kernel.declaration().types.front() == SampleType::f32 ? ":f32" : "";
    const SharedTask task = plan_task(filter, sample(input + type), Settings(filter.params));
    const ks::Run run(machine(), {task, &variant, variant.blocks.preferred, simulation});
    Progress progress(parent);
    const RunResult result = run.launch(progress);
    in = values_of(*task->operand);
    out = values_of(run.copy_of_output(result));
    if (result.inspection) report = *result.inspection;
  }

  // The findings are one, of the kind and on a line that a trailing "// <- KIND" marks, or none
  // where nothing is marked.
  [[nodiscard]] testing::AssertionResult is_as_marked() const {
    std::string all;
    for (const Finding& finding : report.findings) all += finding_text(finding) + '\n';
    const bool has_mark = text_.find("// <- ") != std::string::npos;
    if (report.findings.size() != (has_mark ? 1 : 0))
      return testing::AssertionFailure() << "the findings are:\n" << all;
    if (!has_mark) return testing::AssertionSuccess();
    return testing::AssertionResult(is_marked(text_, report.findings.front())) << all;
  }

  Values in;
  Values out;
  Inspection report;

 private:
  std::string text_;
};

// A whole file, for u8 unless `before` has its own `types`. The body knows x and y, its thread t in
// a block of 32x2, its output's place `at`, and its pixel v.
inline std::string tiny_kernel(const std::string& body, const std::string& before = "") {
  return "#pragma kernelscope contract 1\n#pragma kernelscope new_filter tiny\n#pragma kernelscope "
         "block 32x2 fixed\n" +
         std::string(before.find("kernelscope types") == std::string::npos
                         ? "#pragma kernelscope types u8\n"
                         : "") +
         before + R"(
__global__ void kernel(const Sample* in, Sample* out, int width, int height, int pitch, Params p) {
  const int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 2 + threadIdx.y;
  [[maybe_unused]] const int t = threadIdx.y * 32 + threadIdx.x, at = y * pitch + x;
  [[maybe_unused]] Wide v = in[min(y, height - 1) * pitch + min(x, width - 1)];
)" + body +
         "\n}\n";
}

// The blocks cover this image exactly.
constexpr const char* whole_blocks = "sample:noise:96x8";

constexpr const char* ragged = "sample:noise:75x7";

struct Marked {
  std::string name;
  std::string body;
  std::string before;
  std::string input = whole_blocks;

  friend std::ostream& operator<<(std::ostream& out, const Marked& kernel) {
    return out << kernel.name;
  }
};

// findings_test.cpp has its one test.
class TinyKernel : public testing::TestWithParam<Marked> {};

inline KernelOutcome simulated(const std::string& body, const std::string& before = "",
                               const std::string& input = whole_blocks) {
  return {tiny_kernel(body, before), input, Simulation{}};
}

}  // namespace ks::test
