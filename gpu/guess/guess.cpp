#include "gpu/guess/guess.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "gpu/filters/filters.hpp"
#include "gpu/guess/settling.hpp"
#include "gpu/plan/description.hpp"
#include "gpu/user/user_kernel.hpp"

namespace ks {
namespace {

FormRow macro_row(const Token& use, std::string value, std::string question) {
  return {.kind = FormRow::Kind::macro,
          .own_name = std::string(use.text),
          .value = std::move(value),
          .question = std::move(question)};
}

// Finds what one kernel of a file needs in order to compile, and then reads it.
class Guesser {
  using Kind = FormRow::Kind;

 public:
  Guesser(const KernelSource& source, const CompilerFlags& flags, const Answers& answers)
      : source_(source), flags_(flags), answers_(answers) {
    form_.filter = filter_name_for(source.front());
    form_.add({.own_name = "kernel"}, {}, answers);
    const Outline plain(source, flags);
    restore_underscores(plain);
    keep_answered_macros(plain);
    outline_.emplace(source, declaration_of(source, {flags, probe("k", 0)}).flags);
    list_kernels();
  }

  // The one that was asked for, or else all.
  [[nodiscard]] std::vector<const Part*> kernels() const {
    const FormRow& choice = form_.rows.front();
    if (!choice.is_answered) return kernels_;
    for (const Part* kernel : kernels_) {
      if (kernel->full_name() == choice.value || kernel->names[0] == choice.value) return {kernel};
    }
    throw CompileError(
        source_.front(), 0,
        fmt::format("it has no kernel {}: choose {}", choice.value, one_of(form_.kernels)));
  }

  LaunchForm form_of(const Part& kernel) {
    FormRow& choice = form_.rows.front();
    choice.value = kernel.full_name();
    choice.file = kernel.head.front().file;
    choice.line = kernel.head.front().line;
    if (kernels_.size() > 1) {
      choice.ask(fmt::format("The file has {} kernels. Which is to run: {}?", kernels_.size(),
                             one_of(form_.kernels)));
    }
    add_template_arguments(kernel, answers_, form_);
    const Signature signature = signature_of(kernel);
    return settled_form(source_, flags_,
                        read_kernel(*outline_, kernel, signature, textures_, answers_, form_));
  }

 private:
  // Forums take the underscores of __global__ and its like for emphasis.
  void restore_underscores(const Outline& outline) {
    const Tokens all = outline.code.tokens;
    for (std::size_t at = 0; at < all.size(); ++at) {
      const Token& word = all[at];
      const Token& before = token_at(all, at - 1);
      const bool starts_declaration =
          token_at(all, at + 1).is_word() &&
          (!before.is_word() || before.is_among({"extern", "static", "inline", "void", "host"}));
      if (!word.is_among({"global", "device", "host", "shared", "constant"}) ||
          !starts_declaration || outline.code.macros.contains(word.text) || has_macro(word.text))
        continue;
      form_.add(
          macro_row(word, fmt::format("__{}__", word.text),
                    fmt::format("Is `{0}` a __{0}__ that has lost its underscores?", word.text)),
          word, answers_);
    }
  }

  // An answer lapses once the file defines the name itself, or no longer has it.
  void keep_answered_macros(const Outline& outline) {
    for (const FormRow& answer : answers_) {
      const std::string& name = answer.own_name;
      const auto declares = [&](const Part& it) { return it.declares(name); };
      const auto mentions = [&](const SourceFile& it) {
        return it.text.find(name) != std::string::npos;
      };
      if (answer.kind == Kind::macro && !has_macro(name) && !outline.code.macros.contains(name) &&
          std::ranges::none_of(outline.parts, declares) && std::ranges::any_of(source_, mentions))
        form_.add(answer, {{}, answer.file, answer.line}, answers_);
    }
  }

  [[nodiscard]] bool has_macro(std::string_view name) const {
    return form_.find([&](const FormRow& it) {
      return it.kind == Kind::macro && it.own_name == name;
    }) != nullptr;
  }

  void list_kernels() {
    constexpr std::size_t most_kernels = 64;
    for (const Part* kernel : outline_->kernels()) {
      if (kernels_.size() == most_kernels ||
          std::ranges::count(form_.kernels, kernel->full_name()) > 0)
        continue;
      kernels_.push_back(kernel);
      form_.kernels.push_back(kernel->full_name());
    }
    const Tokens all = outline_->code.tokens;
    const bool launches = has_tokens(all, {"<", "<", "<"});
    form_.has_main = has_tokens(all, {"main", "("});
    form_.forbids_more_shared = launches && !has_tokens(all, {"cudaFuncSetAttribute"});
    if (!kernels_.empty()) return;
    const std::string advice = launches
                                   ? ". This file only launches one, so name the file that defines "
                                     "it, or with -I the folder of its header"
                                   : ", and kernelscope new custom FILE.cu writes an example";
    throw CompileError(source_.front(), 0,
                       "there is no kernel in it: kernelscope runs a __global__ function" + advice);
  }

  // A description that only serves to compile the kernel. It has as many arguments as a guess will
  // have, so that one compilation serves both.
  [[nodiscard]] std::string probe(const std::string& kernel, std::size_t parameters) const {
    std::string text = fmt::format(
        "#pragma kernelscope contract 2\n#pragma kernelscope new_filter guess\n"
        "#pragma kernelscope input in u8[height][width]\n#pragma kernelscope output out = in\n"
        "#pragma kernelscope launch {}<<<1, 1>>>({})\n",
        kernel, comma_list(std::vector<std::string>(parameters, "0")));
    for (const std::string& name : bound_textures_)
      text += fmt::format("#pragma kernelscope texture {} = in\n", name);
    for (const FormRow& row : form_.rows) {
      if (row.kind != Kind::macro) continue;
      text += fmt::format("#define {} {}\n", row.label,
                          row.lacks_value() ? stand_ins_.at(row.own_name) : row.value);
    }
    return text;
  }

  [[nodiscard]] Signature compiled_signature(const Part& kernel) const {
    const Declaration declaration =
        declaration_of(source_, {flags_, probe(form_.kernel(), parameters_of(kernel).size())});
    return Compiler(source_, declaration)
        .compile_unchecked(plain_case(declaration), usual_architecture)
        .kernels.front();
  }

  // Each undefined name gets a stand-in, so that the rest of the form can be filled in.
  Signature signature_of(const Part& kernel) {
    for (const Part& part : outline_->parts) {
      if (!part.texture_arguments().empty()) bound_textures_.emplace(part.names[0]);
    }
    constexpr int most_rounds = 6;
    std::optional<CompileError> first_error;
    for (int round = 0; round < most_rounds; ++round) {
      try {
        return compiled_signature(kernel);
      } catch (const CompileError& error) {
        if (!first_error) first_error = error;
        if (std::ranges::none_of(error.diagnostics, std::bind_front(&Guesser::can_ask_about, this)))
          break;
        for (const Diagnostic& it : error.diagnostics) {
          if (const std::optional<std::size_t> at = undefined_in(it);
              at && ask_about(it, *at, kernel))
            break;
        }
      }
    }
    throw CompileError(first_error->diagnostics);
  }

  // Where the name stands that the compiler misses, if a macro or a texture can stand for it. The
  // compiler gives the name only in its message.
  [[nodiscard]] std::optional<std::size_t> undefined_in(const Diagnostic& error) const {
    const std::vector<Token> words = tokens_in(error.message);
    if (token_at(words, 0) != "identifier" || token_at(words, 3) != "undefined")
      return std::nullopt;
    const std::string_view name = words[1].text.substr(1, words[1].text.size() - 2);
    const auto declares = [&](const Part& it) { return it.declares(name); };
    if (name.starts_with("__") || has_macro(name) || bound_textures_.contains(name) ||
        std::ranges::any_of(outline_->parts, declares))
      return std::nullopt;
    const Tokens all = outline_->code.tokens;
    const auto is_on_line = [&](const Token& it) {
      return it.line == error.line && source_[it.file].path == error.path && it == name;
    };
    std::size_t at = std::ranges::find_if(all, is_on_line) - all.begin();
    // In a macro's body it is no token of the line.
    if (at == all.size()) at = find_tokens(all, {name});
    if (at == all.size() || token_at(all, at + 1).is_among({"[", ".", "::", "->"}))
      return std::nullopt;
    return at;
  }

  [[nodiscard]] bool can_ask_about(const Diagnostic& error) const {
    return undefined_in(error).has_value();
  }

  // Returns whether the name is a type's. The later errors may then be about what it declares.
  bool ask_about(const Diagnostic& error, std::size_t at, const Part& kernel) {
    const Tokens all = outline_->code.tokens;
    const Token& use = all[at];
    if (token_at(all, at - 1) == "(" && token_at(all, at - 2).text.starts_with("tex")) {
      textures_.insert(*bound_textures_.emplace(use.text).first);
      return false;
    }
    FormRow row = macro_row(
        use, "?", fmt::format("`{}` is never defined. What does it stand for?", use.text));
    if (!error.cause.empty()) row.question += error.cause.substr(1) + '.';
    const Token& next = token_at(all, at + 1);
    const bool is_type = next.is_word() ||
                         (next == "*" && token_at(all, at - 1).is_among({";", "{", "const"})) ||
                         has_tokens(kernel.parameters, {use.text});
    stand_ins_[row.own_name] = is_type ? "int" : "16";
    if (next == "(") {
      std::vector<std::string> parameters(split_at_commas(inside_group(all, at + 1)).size());
      for (char letter = 'a'; std::string& it : parameters) it = letter++;
      row.label = fmt::format("{}({})", use.text, comma_list(parameters));
    }
    form_.add(std::move(row), use, {});
    return is_type;
  }

  const KernelSource& source_;
  const CompilerFlags& flags_;
  const Answers& answers_;
  LaunchForm form_;
  std::optional<Outline> outline_;
  std::vector<const Part*> kernels_;
  std::map<std::string, std::string> stand_ins_;  // for the macros that have no value yet
  Words bound_textures_;
  Words textures_;  // those that the file does not declare
};

}  // namespace

// Until the user has chosen among several kernels, the form is of the first that compiles.
LaunchForm guess_launch(const KernelSource& source, const CompilerFlags& flags,
                        const Answers& answers) {
  constexpr std::size_t most_tried = 8;
  Diagnostics first_errors;
  for (std::size_t i = 0;; ++i) {
    Guesser guesser(source, flags, answers);
    const std::vector<const Part*> kernels = guesser.kernels();
    try {
      return guesser.form_of(*kernels[i]);
    } catch (const CompileError& error) {
      if (i == 0) first_errors = error.diagnostics;
      if (i + 1 == std::min(kernels.size(), most_tried)) throw CompileError(first_errors);
    }
  }
}

std::string filter_name_for(const SourceFile& file) {
  const std::string stem = filter_name_from(std::filesystem::path(file.path).stem().string());
  return stem.empty() || is_reserved_filter_name(stem) ? stem + "_mine" : stem;
}

}  // namespace ks
