// A series as people save it: one value a line, one row, or one column of a table, under any
// titles.
#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>
#include <span>
#include <utility>

#include "app/io/formats.hpp"
#include "app/io/text_table.hpp"

namespace ks {
namespace {

using Row = TextTable::Row;

struct Cell {
  int line;
  std::string_view text;
};

[[noreturn]] void throw_at(int line, const std::string& cause) {
  throw std::runtime_error(std::format("line {} {}", line, cause));
}

// With either decimal mark.
std::optional<double> number_in(std::string_view cell) {
  std::string text(cell);
  if (constexpr std::string_view minus = "−"; text.starts_with(minus))
    text.replace(0, minus.size(), "-");
  std::ranges::replace(text, ',', '.');
  return text == "∞" ? std::numeric_limits<double>::infinity() : parse_number(text);
}

// A number or a failed attempt at one, as opposed to a title: it must never be passed over.
bool is_meant_as_value(std::string_view cell) {
  constexpr std::array missing{"na", "n/a", "#n/a", "null", "none", "?"};
  const bool is_numeric = cell.find_first_of("0123456789") != std::string_view::npos &&
                          cell.find_first_not_of("0123456789+-.,eE%$ ") == std::string_view::npos &&
                          cell.find_first_of("eE") != 0 && std::ranges::count(cell, '-') < 2;
  const bool has_wide_digit = cell >= "０" && cell < "：";
  return number_in(cell) || is_numeric || has_wide_digit || cell.ends_with('!') ||
         std::ranges::find(missing, lower_case(cell)) != missing.end();
}

// It has values, and words only in the columns where the last row has them too.
bool is_data(const Row& row, const Row& last) {
  bool has_value = false;
  for (std::size_t column = 0; column < row.cells.size(); ++column) {
    if (is_meant_as_value(row.cells[column])) {
      has_value = true;
    } else if (!row.cells[column].empty() &&
               (last.at(column).empty() || is_meant_as_value(last.at(column)))) {
      return false;
    }
  }
  const bool is_pandas_header = row.at(0).empty() && row.at(1) == "0" && !last.at(0).empty();
  return has_value && !is_pandas_header;
}

// Any of the lines above the values may be the header: units often stand under it.
std::size_t column_named(const std::string& name, std::span<const Row> above,
                         std::span<const Row> rows) {
  for (const Row& header : above | std::views::reverse) {
    const auto found = std::ranges::find(header.cells, lower_case(name), lower_case);
    if (found != header.cells.end()) return static_cast<std::size_t>(found - header.cells.begin());
  }
  const auto width = [](const Row& row) { return row.cells.size(); };
  const std::size_t columns = width(*std::ranges::max_element(rows, {}, width));
  if (const auto number = parse_int(name);
      number && *number >= 1 && std::cmp_less_equal(*number, columns)) {
    return static_cast<std::size_t>(*number - 1);
  }
  std::vector<std::string> names;
  if (!above.empty()) names.assign(above.back().cells.begin(), above.back().cells.end());
  names.push_back(std::format("a number from 1 to {}", columns));
  throw_at((above.empty() ? rows.front() : above.back()).line,
           std::format("has no column '{}': --column takes {}", name, one_of(names)));
}

// Under a header, "about 1.5" is likelier a spoiled first value than a second header.
void refuse_spoiled_first_value(std::span<const Row> above) {
  if (above.size() < 2) return;
  const std::string_view cell = above.back().cells.back();
  const std::string_view last_word = cell.substr(cell.rfind(' ') + 1);
  if (last_word.find('.') == std::string_view::npos || !number_in(last_word)) return;
  throw_at(above.back().line,
           std::format("has '{}', which is not a number: if it is a title, start it with #", cell));
}

std::vector<Cell> cells_of_row(const Row& row) {
  std::vector<Cell> cells;
  auto first = std::ranges::find_if_not(row.cells, &std::string_view::empty);
  if (!is_meant_as_value(*first)) ++first;  // a label
  std::for_each(first, row.cells.end(),
                [&](std::string_view text) { cells.push_back({row.line, text}); });
  return cells;
}

std::vector<Cell> cells_of_column(std::span<const Row> above, std::span<const Row> rows,
                                  char separator, const TextOptions& options) {
  const auto filled = [](const Row& row) {
    return row.cells.size() - std::ranges::count(row.cells, "");
  };
  std::size_t column = rows.front().cells.size() - 1;
  const auto wide = std::ranges::find_if(
      rows, [&](const Row& row) { return filled(row) > 1 || row.cells.size() != column + 1; });
  if (wide != rows.end() && options.column.empty()) {
    throw_at(
        wide->line,
        std::format("has {} columns: choose one with --column NAME or --column NUMBER{}",
                    wide->cells.size(),
                    separator == ',' && wide->cells.size() == 2 ? ", or say --decimal-comma" : ""));
  }
  // A bare list ignores --column, which is then meant for the other series.
  if (!options.column.empty() && (wide != rows.end() || !above.empty()))
    column = column_named(options.column, above, rows);
  std::vector<Cell> cells;
  for (const Row& row : rows) cells.push_back({row.line, row.at(column)});
  while (cells.size() > 1 && cells.back().text.empty())
    cells.pop_back();  // shorter than the others
  return cells;
}

// 1,234 may be a thousand and more, or one and a bit, unless another value settles it.
void refuse_unclear_commas(const std::vector<Cell>& cells) {
  const Cell* unclear = nullptr;
  for (const Cell& cell : cells) {
    const std::size_t comma = cell.text.find(',');
    if (comma == std::string_view::npos) continue;
    const std::size_t first_digit = cell.text.find_first_of("0123456789");
    if (cell.text.size() - comma != 4 || comma - first_digit > 3 || cell.text[first_digit] == '0')
      return;
    if (unclear == nullptr) unclear = &cell;
  }
  if (unclear == nullptr) return;
  throw_at(unclear->line,
           std::format("has '{}', where the comma may mark decimals or thousands: say "
                       "--decimal-comma, or save without thousands separators",
                       unclear->text));
}

double value_of(const Cell& cell, bool decimal_comma) {
  if (cell.text.empty()) throw_at(cell.line, "has an empty cell among the values");
  const auto value = number_in(cell.text);
  if (!value || std::isnan(*value))
    throw_at(cell.line, std::format("has '{}', which is not a number", cell.text.substr(0, 60)));
  if (decimal_comma && cell.text.find('.') != std::string_view::npos) {
    throw_at(cell.line, std::format("has '{}', with a point, among decimal commas", cell.text));
  }
  return *value;
}

}  // namespace

Image read_text_series(Bytes file, const TextOptions& options) {
  const TextTable table = split_table(as_text(file), !options.decimal_comma);
  if (table.rows.empty()) throw std::runtime_error("it holds no numbers");
  const auto first = std::ranges::find_if(
      table.rows, [&](const Row& row) { return is_data(row, table.rows.back()); });
  if (first == table.rows.end()) {
    const Row& last = table.rows.back();
    throw_at(last.line,
             std::format("has '{}', which is not a number", last.cells.back().substr(0, 60)));
  }
  const std::span rows(first, table.rows.end());
  const std::span above(table.rows.begin(), first);
  refuse_spoiled_first_value(above);
  const bool has_header = !above.empty() && above.back().cells.size() == rows[0].cells.size();
  const bool is_one_row = rows.size() == 1 && (options.column.empty() || !has_header);
  const std::vector<Cell> cells =
      is_one_row ? cells_of_row(rows[0]) : cells_of_column(above, rows, table.separator, options);
  if (cells.size() > longest_series) {
    throw std::runtime_error(std::format("a series can have at most {} values", longest_series));
  }

  if (!options.decimal_comma) refuse_unclear_commas(cells);
  const bool decimal_comma =
      options.decimal_comma || std::ranges::any_of(cells, [](const Cell& cell) {
        return cell.text.find(',') != std::string_view::npos && number_in(cell.text);
      });
  Image series({SampleType::f64, static_cast<int>(cells.size()), 1});
  std::ranges::transform(cells, series.plane<double>().data,
                         [&](const Cell& cell) { return value_of(cell, decimal_comma); });
  return series;
}

}  // namespace ks
