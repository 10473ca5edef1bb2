#pragma once

#include <functional>
#include <string_view>
#include <vector>

// Delimited text cut into cells, without quotes, spaces around cells or blank lines.
namespace ks {

struct TextRow {
  int line = 0;                         // from 1
  std::vector<std::string_view> cells;  // never empty, and the last is not blank
  // Comments are left out, except those such as "#12,5", which may be a row with the name #12.
  bool is_comment = false;

  [[nodiscard]] std::string_view at(std::size_t column) const {
    return column < cells.size() ? cells[column] : std::string_view{};
  }
};

// The separator of a single column, since no line holds it.
constexpr char no_separator = '\n';

// The last line that is neither blank nor a comment, or nothing.
std::string_view last_line_of(std::string_view text);
// Ask this of the last line, since titles come first and may hold any separator.
char separator_of(std::string_view line, bool comma_can_separate);

// Keeps no row, and stops once `visit` returns false.
void for_each_row(std::string_view text, char separator,
                  const std::function<bool(const TextRow&)>& visit);
// Without any comment.
std::vector<TextRow> first_rows(std::string_view text, char separator, std::size_t at_most);

}  // namespace ks
