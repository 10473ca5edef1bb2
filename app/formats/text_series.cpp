// A series as people save it: one value a line, one row, or one column of a table, under any
// titles.
#include <algorithm>
#include <format>
#include <ranges>
#include <span>
#include <utility>

#include "app/formats/formats.hpp"
#include "app/formats/text_cells.hpp"
#include "app/formats/text_table.hpp"

namespace ks {
namespace {

using Row = TextTable::Row;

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
    std::vector<std::string> names;
    for (std::size_t i = 0; i < wide->cells.size(); ++i) {
      const std::string_view name = above.empty() ? "" : above.back().at(i);
      names.push_back(name.empty() ? std::to_string(i + 1) : std::string(name));
    }
    throw AmbiguousColumns(
        std::format("line {} has {} columns: choose one with --column NAME or --column NUMBER{}",
                    wide->line, wide->cells.size(),
                    separator == ',' && wide->cells.size() == 2 ? ", or say --decimal-comma" : ""),
        names);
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

}  // namespace

Decoded read_text_series(Bytes file, const TextOptions& options) {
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

  const bool decimal_comma = options.decimal_comma || has_decimal_commas(cells);
  Image series({SampleType::f64, static_cast<int>(cells.size()), 1});
  std::ranges::transform(cells, series.plane<double>().data,
                         [&](const Cell& cell) { return value_of(cell, decimal_comma); });
  return {.image = std::move(series),
          .reading = std::format("{} values from lines {} to {}", cells.size(), cells.front().line,
                                 cells.back().line)};
}

}  // namespace ks
