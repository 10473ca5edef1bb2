#include "gpu/user/preprocessed.hpp"

#include <algorithm>
#include <format>
#include <optional>

#include "gpu/core/errors.hpp"
#include "gpu/user/expression.hpp"

namespace ks {
namespace {

using Truth = std::optional<bool>;  // empty where only the compiler can tell

constexpr int deepest_nesting = 256;

CompileError nested_too_deeply(const SourceFile& file, int line) {
  return CompileError({diagnostic_at(
      file, line, std::format("brackets and #if may nest {} deep", deepest_nesting))});
}

// One #if with its #elif and #else.
struct Branching {
  Truth around = true;  // whether the code around it counts
  Truth was_taken = false;
  Truth counts = true;

  void enter(Truth condition) {
    if (around == false || was_taken == true || condition == false) {
      counts = false;
      return;
    }
    counts = around && was_taken && condition ? Truth(true) : std::nullopt;
    was_taken = condition;
  }
};

// Of `NAME`, `NAME(…)` or `defined NAME`, which starts at `first`.
std::size_t last_of_operand(Tokens condition, std::size_t first) {
  if (token_at(condition, first + 1) == "(") return after_group(condition, first + 1) - 1;
  return condition[first] == "defined" && first + 1 < condition.size() ? first + 1 : first;
}

// NOLINTBEGIN(misc-no-recursion): each file is read once, and `budget` bounds a macro's expansion
class Preprocessor {
 public:
  Preprocessor(const KernelSource& source, const CompilerFlags& flags, const Words& open,
               Preprocessed& result)
      : source_(source), flags_(flags), open_(open), result_(result) {
    for (const Directive& directive :
         directives_in("#define __CUDACC__ 1\n#define __cplusplus 202002\n" + flags.macros()))
      define(words_of(directive), true);
  }

  void read(const SourceFile& file) {
    if (!seen_.insert(&file).second) return;
    const auto index = static_cast<int>(&file - source_.data());
    const std::string_view code = result_.texts.emplace_back(without_comments(file.text));
    std::vector<Branching> branchings(1);
    std::size_t at = 0;
    int line = 1;
    const auto read_up_to = [&](std::size_t end, std::size_t next) {
      if (branchings.back().counts != false) {
        std::ranges::copy(tokens_in(code.substr(at, end - at), index, line),
                          std::back_inserter(result_.tokens));
      }
      line += static_cast<int>(std::ranges::count(code.substr(at, next - at), '\n'));
      at = next;
    };
    for (const Directive& directive : directives_in(file.text)) {
      read_up_to(directive.places.front(), directive.places.back() + 1);
      if (branchings.size() > deepest_nesting) throw nested_too_deeply(file, directive.line);
      KeptDirective kept{.file = index,
                         .line = directive.line,
                         .words = directive.words,
                         .next_token = result_.tokens.size()};
      const std::vector<Token> words = words_of(directive);
      if (follow_condition(words, branchings, kept) ||
          (branchings.back().counts != false &&
           obey(file, directive, words, branchings.back().counts.has_value(), kept)))
        result_.directives.push_back(std::move(kept));
    }
    read_up_to(code.size(), code.size());
  }

 private:
  std::vector<Token> words_of(const Directive& directive) {
    return tokens_in(result_.texts.emplace_back(directive.words));
  }

  std::string define(Tokens words, bool is_certain) {
    const Token& name = token_at(words, 1);
    if (!name.is_word()) return {};
    const bool takes_arguments =
        token_at(words, 2) == "(" && words[2].text.begin() == name.text.end();
    const Tokens body = words.subspan(takes_arguments ? after_group(words, 2) : 2);
    const auto added = result_.macros.emplace(
        name.text, Macro{{body.begin(), body.end()}, takes_arguments, is_certain});
    defined_[added->first] = &added->second;
    return added->first;
  }

  // The compiler's and the toolkit's own macros are not known here.
  [[nodiscard]] Truth is_defined(std::string_view name) const {
    if (open_.contains(name)) return std::nullopt;
    if (const auto found = defined_.find(name); found != defined_.end())
      return found->second->is_certain ? Truth(true) : std::nullopt;
    const bool is_guard = name.ends_with("_H") || name.ends_with("H_") || name.ends_with("H__");
    if (!is_guard && (name.starts_with("__") || name.starts_with("CUDA") ||
                      name.starts_with("M_") || name.ends_with("_MAX")))
      return std::nullopt;
    return false;
  }

  // Appends the condition with numbers for its names. False if one of them is not known.
  bool expand(Tokens condition, std::string& text, int& budget) const {
    for (std::size_t at = 0; at < condition.size(); ++at) {
      const Token& token = condition[at];
      if (--budget < 0) return false;
      if (!token.is_word()) {
        text += token.text;
        continue;
      }
      const std::size_t last = last_of_operand(condition, at);
      const bool asks = token == "defined";
      const Token& name = asks ? condition[condition[last] == ")" ? last - 1 : last] : token;
      const Truth exists = is_defined(name.text);
      if (!exists) return false;
      if (asks || !*exists) {
        // A macro with arguments that is not defined belongs to a missing header.
        text += *exists || token == "true" ? " 1 " : " 0 ";
        at = last;
        continue;
      }
      const Macro& macro = *defined_.find(name.text)->second;
      if (macro.takes_arguments || !expand(macro.body, text, budget)) return false;
    }
    return true;
  }

  [[nodiscard]] Truth decided(Tokens words) const {
    if (words[0].is_among({"ifdef", "ifndef"})) {
      const Truth exists = is_defined(token_at(words, 1).text);
      return exists ? Truth(*exists == (words[0] == "ifdef")) : std::nullopt;
    }
    std::string text;
    int budget = 1000;
    try {
      if (expand(words.subspan(1), text, budget)) return evaluate(text, {}).front() != 0;
    } catch (const Refusal&) {
      return std::nullopt;
    }
    return std::nullopt;
  }

  // False for a directive that is no part of an #if.
  bool follow_condition(Tokens words, std::vector<Branching>& branchings,
                        KeptDirective& kept) const {
    const Token& keyword = token_at(words, 0);
    if (keyword.is_among({"if", "ifdef", "ifndef"})) {
      branchings.push_back({branchings.back().counts});
    } else if (!keyword.is_among({"elif", "else", "endif"})) {
      return false;
    }
    kept.kind = KeptDirective::Kind::condition;
    if (branchings.size() == 1) return true;  // the compiler will object
    if (keyword == "endif") {
      branchings.pop_back();
      return true;
    }
    const Truth condition = keyword == "else" ? true : decided(words);
    branchings.back().enter(condition);
    if (condition && keyword.is_among({"if", "elif"}))
      kept.words = std::format("{} {:d}", keyword.text, *condition);
    return true;
  }

  // False for a directive that the compiler need not see.
  bool obey(const SourceFile& file, const Directive& directive, Tokens words, bool is_certain,
            KeptDirective& kept) {
    const Token& keyword = token_at(words, 0);
    if (keyword == "define") {
      kept.kind = KeptDirective::Kind::definition;
      kept.name = define(words, is_certain);
    } else if (keyword == "undef") {
      defined_.erase(std::string(token_at(words, 1).text));
    } else if (keyword == "pragma") {
      kept.kind = token_at(words, 1) == "unroll" ? KeptDirective::Kind::pragma : kept.kind;
      return token_at(words, 1).is_among({"unroll", "once", "pack", "nv_diag_suppress"});
    } else if (const SourceFile* included = included_file(source_, file, directive, flags_)) {
      kept.words = std::format("include \"{}\"", compiled_name(source_, *included));
      read(*included);
      return included != source_.data();
    } else if (keyword == "include") {
      kept.kind = KeptDirective::Kind::header;
      kept.name = included_name(directive);
      return !kept.name.empty();
    }
    return keyword.is_among({"define", "undef", "error"});
  }

  const KernelSource& source_;
  const CompilerFlags& flags_;
  const Words& open_;
  Preprocessed& result_;
  std::set<const SourceFile*> seen_;
  std::map<std::string, const Macro*, std::less<>> defined_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Preprocessed::Preprocessed(const KernelSource& source, const CompilerFlags& flags,
                           const Words& open) {
  Preprocessor(source, flags, open, *this).read(source.front());
  for (int depth = 0; const Token& token : tokens) {
    depth = std::max(depth + token.bracket_step(), 0);
    if (depth > deepest_nesting) throw nested_too_deeply(source[token.file], token.line);
  }
}

bool Preprocessed::mentions(Tokens among, std::initializer_list<std::string_view> words) const {
  constexpr std::size_t most_followed = 64;
  std::set<std::string_view> followed;
  for (std::vector<Tokens> waiting{among}; !waiting.empty();) {
    const Tokens next = waiting.back();
    waiting.pop_back();
    for (const Token& token : next) {
      if (token.is_among(words)) return true;
      const auto [first, last] = macros.equal_range(token.text);
      if (first == last || followed.size() == most_followed || !followed.insert(token.text).second)
        continue;
      for (auto macro = first; macro != last; ++macro) waiting.emplace_back(macro->second.body);
    }
  }
  return false;
}

}  // namespace ks
