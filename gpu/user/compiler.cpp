#include "gpu/user/compiler.hpp"

#include <algorithm>
#include <utility>

#include "gpu/source/index_checks.hpp"

namespace ks {
namespace {

CompilerInput input_for(const KernelSource& source, const Declaration& declaration,
                        int architecture) {
  CompilerInput input{.architecture = architecture,
                      .fuses = declaration.fuses,
                      .writes_padding = declaration.writes_padding};
  for (const SourceFile& file : source) input.paths.push_back(file.path);
  for (const PlannedLaunch& launch : declaration.plan.launches)
    input.symbols.push_back(launch.kernel);
  for (const PlannedConstant& constant : declaration.plan.constants)
    input.symbols.push_back('&' + constant.symbol);
  return input;
}

}  // namespace

Compiler::Compiler(const KernelSource& source, const Declaration& declaration)
    : source_(source), declaration_(declaration), text_(text_to_compile(source, declaration)) {
  for (const std::string& text : text_->files({}))
    may_hide_mistakes_ = may_hide_mistakes_ || with_index_checks(text).is_worthwhile;
}

Diagnostics Compiler::explained(Diagnostics diagnostics) const {
  // The tables of types cannot be made of code that has errors, which says nothing new.
  const auto is_in_tables = [](const Diagnostic& it) {
    return it.path == tables_file || it.path == prelude_file;
  };
  if (std::ranges::any_of(diagnostics,
                          [&](const Diagnostic& it) { return it.is_error && !is_in_tables(it); }))
    std::erase_if(diagnostics, is_in_tables);
  for (Diagnostic& error : diagnostics) {
    if (!error.is_error) continue;
    if (error.path != tables_file) {
      error.cause = text_->cause_of(error);
      error.message += error.cause;
      continue;
    }
    const std::vector<PlannedLaunch>& launches = declaration_.plan.launches;
    const auto launch = std::ranges::find(launches, error.line, &PlannedLaunch::line);
    const std::string signature = launch == launches.end() ? "" : text_->signature_of(*launch);
    if (!signature.empty())
      error.message +=
          ". Name one kernel, with its namespace and all its template arguments: " + signature;
    error = diagnostic_at(declaration_.file, error.line, error.message);
  }
  return diagnostics;
}

// Where a doubtful part or a subscript's check does not compile, it tries again without.
Compilation Compiler::compile_unchecked(const KernelCase& it, int architecture,
                                        bool is_debug) const {
  constexpr int most_attempts = 4;
  CompilerInput input = input_for(source_, declaration_, architecture);
  input.is_debug = is_debug;
  input.prelude = text_->prelude(it) + declaration_.flags.macros();
  KernelText::Parts dropped;
  std::map<std::string, std::set<int>> unchecked_lines;  // by path
  const auto leaves_out = [&](const Diagnostic& error) {
    if (is_debug && unchecked_lines[error.path].insert(error.line).second) return true;
    const Part* part = text_->doubtful_part(error);
    return part != nullptr && dropped.insert(part).second;
  };
  Diagnostics first_errors;
  bool has_changed = true;
  for (int attempt = 0; attempt < most_attempts && std::exchange(has_changed, false); ++attempt) {
    input.texts = text_->files(dropped);
    for (std::size_t i = 0; is_debug && i < source_.size(); ++i)
      input.texts[i] = with_index_checks(input.texts[i], unchecked_lines[source_[i].path]).text;
    input.texts.front() += text_->epilogue(it) + tables_epilogue(declaration_.plan);
    try {
      return run_nvrtc(source_, input);
    } catch (const CompileError& error) {
      if (first_errors.empty()) first_errors = error.diagnostics;
      for (const Diagnostic& remark : error.diagnostics)
        has_changed |= remark.is_error && leaves_out(remark);
    }
  }
  throw CompileError(explained(first_errors));
}

Compilation Compiler::compile(const KernelCase& it, int architecture, bool is_debug) const {
  Compilation compilation = compile_unchecked(it, architecture, is_debug);
  auto signature = compilation.kernels.begin();
  for (const PlannedLaunch& launch : declaration_.plan.launches) {
    try {
      check_arguments(launch, *signature++);
    } catch (const Refusal& error) {
      const std::string head = text_->signature_of(launch);
      throw CompileError(declaration_.file, launch.line,
                         error.what() + (head.empty() ? "" : ": " + head));
    }
  }
  for (const PlannedConstant& constant : declaration_.plan.constants)
    blaming_line(declaration_.file, constant.line, [&] { check_constant(constant, *signature++); });
  return compilation;
}

}  // namespace ks
