#include "app/formats/text_table.hpp"

#include <algorithm>
#include <format>

#include "app/formats/text_cells.hpp"
#include "gpu/core/image.hpp"

namespace ks {
namespace {

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    // Also quotes, no-break spaces, byte-order marks and DOS's end of file.
    for (const std::string_view blank : {" ", "\t", "\"", "'", "\u00a0", "\ufeff", "\x1a"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::vector<std::string_view> split_line(std::string_view line, char separator) {
  if (line == lone_empty_cell) return {line};
  std::vector<std::string_view> cells;
  bool in_quotes = false;
  for (std::size_t start = 0, i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') in_quotes = !in_quotes;
    if (i < line.size() && (in_quotes || line[i] != separator)) continue;
    const std::string_view cell = trimmed(line.substr(start, i - start));
    if (!cell.empty() || separator != ' ') cells.push_back(cell);
    start = i + 1;
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool is_blank_or_comment(std::string_view line) {
  if (line == lone_empty_cell) return false;
  line = trimmed(line);
  // A spreadsheet's #N/A or #DIV/0! is a missing value, which must not pass unnoticed.
  const bool is_cell_error =
      line.starts_with("#N/A") || line.substr(0, line.find_first_of(",;\t ")).ends_with('!');
  return line.find_first_not_of(",;\t \"") == std::string_view::npos ||
         (line.starts_with('#') && !is_cell_error);
}

char separator_of(std::string_view line, bool comma_can_separate) {
  for (const char candidate : {'\t', ';', ',', ' '}) {
    if (candidate == ',' && !comma_can_separate) continue;
    const bool is_blank = candidate == '\t' || candidate == ' ';
    if (split_line(line, candidate).size() > 1 || (!is_blank && trimmed(line).ends_with(candidate)))
      return candidate;
  }
  return comma_can_separate ? ',' : '\n';
}

template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    if (!is_blank_or_comment(text.substr(0, end))) visit(number, text.substr(0, end));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
}

}  // namespace

char for_each_row(std::string_view text, bool comma_can_separate,
                  const std::function<void(TextTable::Row)>& visit) {
  std::string_view last_line;
  for_each_line(text, [&](int, std::string_view line) { last_line = line; });
  const char separator = separator_of(last_line, comma_can_separate);
  for_each_line(text, [&](int number, std::string_view line) {
    if (auto cells = split_line(line, separator); !cells.empty()) visit({number, std::move(cells)});
  });
  return separator;
}

TextTable split_table(std::string_view text, bool comma_can_separate) {
  TextTable table;
  table.separator = for_each_row(text, comma_can_separate, [&](TextTable::Row row) {
    table.rows.push_back(std::move(row));
    constexpr std::size_t room_for_titles = 100;
    if (table.rows.size() > longest_series + room_for_titles) {
      throw std::runtime_error(std::format("a series can have at most {} values", longest_series));
    }
  });
  return table;
}

}  // namespace ks
