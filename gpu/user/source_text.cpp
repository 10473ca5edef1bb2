#include "gpu/user/source_text.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <format>
#include <ranges>

namespace ks {
namespace {

constexpr std::string_view blanks = " \t\f\v";

// The end of the string or character that opens at `start`; at the latest, the end of its line.
std::size_t end_of_literal(std::string_view text, std::size_t start) {
  std::size_t at = start + 1;
  while (at < text.size() && text[at] != text[start] && text[at] != '\n')
    at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

std::size_t end_of_comment(std::string_view text, std::size_t start) {
  const bool is_one_line = text[start + 1] == '/';
  const std::size_t close = text.find(is_one_line ? "\n" : "*/", start + 2);
  return close == std::string_view::npos ? text.size() : close + (is_one_line ? 0 : 2);
}

// Comments become spaces, and every other character keeps its place.
std::string without_comments(std::string_view text) {
  std::string code(text);
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view pair = text.substr(at, 2);
    const bool follows_digit =
        at > 0 && std::isalnum(static_cast<unsigned char>(text[at - 1])) != 0;
    if (pair == "//" || pair == "/*") {
      for (const std::size_t end = end_of_comment(text, at); at < end; ++at)
        code[at] = code[at] == '\n' ? '\n' : ' ';
    } else if (text[at] == '"' || (text[at] == '\'' && !follows_digit)) {
      at = end_of_literal(text, at);
    } else {
      ++at;
    }
  }
  return code;
}

// Reads from the # at `at` to the end of the logical line, and leaves `at` there.
Directive read_directive(std::string_view code, std::size_t& at, int& line) {
  Directive directive{line, {}, {at}};
  for (++at; at < code.size() && code[at] != '\n'; ++at) {
    if (code[at] != ' ') directive.places.push_back(at);
    if (code.substr(at, 2) == "\\\n") {
      ++at;
      ++line;
    } else {
      directive.words += code[at];
    }
  }
  directive.words.erase(directive.words.find_last_not_of(blanks) + 1);
  return directive;
}

std::string first_error(const Diagnostics& diagnostics) {
  const auto error = std::ranges::find_if(diagnostics, &Diagnostic::is_error);
  return error == diagnostics.end() ? "it does not compile" : diagnostic_heading(*error);
}

}  // namespace

Diagnostic diagnostic_at(const SourceFile& file, int line, std::string message, bool is_error) {
  Diagnostic diagnostic{is_error, file.path, line, std::move(message)};
  for (int number = 0; const auto text : std::views::split(file.text, '\n')) {
    constexpr std::size_t longest = 300;
    if (++number == line)
      diagnostic.source_line = std::string_view(text.begin(), text.end()).substr(0, longest);
  }
  return diagnostic;
}

std::string diagnostic_heading(const Diagnostic& diagnostic) {
  return std::format("{}{}: {}: {}", diagnostic.path,
                     diagnostic.line > 0 ? std::format(":{}", diagnostic.line) : "",
                     diagnostic.is_error ? "error" : "warning", diagnostic.message);
}

std::string diagnostics_text(const Diagnostics& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) {
    text += diagnostic_heading(diagnostic) + '\n';
    if (!diagnostic.source_line.empty())
      text += std::format("{:5} | {}\n", diagnostic.line, diagnostic.source_line);
  }
  return text;
}

CompileError::CompileError(Diagnostics all)
    : std::runtime_error(first_error(all)), diagnostics(std::move(all)) {}

std::vector<Directive> directives_in(std::string_view text) {
  const std::string code = without_comments(text);
  std::vector<Directive> directives;
  int line = 1;
  for (std::size_t at = 0; (at = code.find_first_not_of(blanks, at)) != std::string::npos; ++line) {
    if (code[at] == '#') directives.push_back(read_directive(code, at, line));
    at = std::min(code.find('\n', at), code.size()) + 1;
  }
  return directives;
}

std::string_view take_word(std::string_view& words) {
  const auto skip_blanks = [&] {
    words.remove_prefix(std::min(words.find_first_not_of(blanks), words.size()));
  };
  skip_blanks();
  const std::string_view word = words.substr(0, words.find_first_of(blanks));
  words.remove_prefix(word.size());
  skip_blanks();
  return word;
}

std::string included_path(const SourceFile& file, const Directive& directive) {
  const std::string_view words = directive.words;
  const std::size_t open = words.find('"');
  std::string_view before = words.substr(0, open);
  if (open == std::string_view::npos || open + 2 >= words.size() || !words.ends_with('"') ||
      take_word(before) != "include" || !before.empty()) {
    return {};
  }
  const std::string_view name = words.substr(open + 1, words.size() - open - 2);
  return (std::filesystem::path(file.path).parent_path() / name).lexically_normal();
}

}  // namespace ks
