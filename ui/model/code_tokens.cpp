#include "ui/model/code_tokens.hpp"

#include <algorithm>
#include <cctype>

namespace ks {
namespace {

bool is_among(std::string_view word, std::string_view spaced_words) {
  return spaced_words.find(' ' + std::string(word) + ' ') != std::string_view::npos;
}

Syntax syntax_of_word(std::string_view word) {
  if (std::isdigit(static_cast<u8>(word.front())) != 0) return Syntax::literal;
  if (word.starts_with("__") || word.starts_with("atomic") ||
      is_among(word, " threadIdx blockIdx blockDim gridDim warpSize tex2D "))
    return Syntax::cuda;
  return is_among(word,
                  " alignas auto bool break case char class const constexpr continue default do "
                  "double else enum extern false float for if inline int long namespace nullptr "
                  "reinterpret_cast return short signed sizeof static static_cast struct switch "
                  "template true typedef typename unsigned using void volatile while ")
             ? Syntax::keyword
             : Syntax::plain;
}

std::size_t quoted_length(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text.front() && text[end] != '\n')
    end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

// The kind and the length of what the text starts with. The length may pass its end.
std::pair<Syntax, std::size_t> first_piece(std::string_view text) {
  const auto is_in_word = [](u8 letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  const auto word_end = [&](std::size_t from) -> std::size_t {
    return std::find_if_not(text.begin() + from, text.end(), is_in_word) - text.begin();
  };
  if (text.starts_with("//")) return {Syntax::comment, text.find('\n')};
  if (text.starts_with("/*"))
    return {Syntax::comment, std::min(text.find("*/", 2), text.size()) + 2};
  if (text.front() == '#') return {Syntax::directive, word_end(1)};
  if (text.front() == '"' || text.front() == '\'') return {Syntax::literal, quoted_length(text)};
  if (!is_in_word(text.front())) return {Syntax::plain, 1};
  const Syntax syntax = syntax_of_word(text.substr(0, word_end(0)));
  std::size_t end = word_end(0);
  while (syntax == Syntax::literal && end < text.size() && (text[end] == '.' || text[end] == '\''))
    end = word_end(end + 1);
  return {syntax, end};
}

}  // namespace

std::vector<CodeLine> coloured_lines(std::string_view source) {
  constexpr std::size_t tab = 4;
  std::vector<CodeLine> lines(1);
  while (!source.empty()) {
    const auto [syntax, length] = first_piece(source);
    for (const char letter : source.substr(0, length)) {
      if (letter == '\n') {
        lines.emplace_back();
        continue;
      }
      CodeLine& line = lines.back();
      line.text.append(letter == '\t' ? tab - line.text.size() % tab : 1,
                       letter == '\t' ? ' ' : letter);
      line.syntax.resize(line.text.size(), syntax);
    }
    source.remove_prefix(std::min(length, source.size()));
  }
  if (lines.back().text.empty()) lines.pop_back();
  return lines;
}

}  // namespace ks
