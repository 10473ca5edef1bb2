#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The numbers in a table's cells, as people type them.
namespace ks {

struct Cell {
  int line;
  std::string_view text;
};

// A line of only this is how pandas saves a missing value of a lone column. It is no blank line.
constexpr std::string_view lone_empty_cell = R"("")";

[[noreturn]] void throw_at(int line, const std::string& cause);

// With either decimal mark.
std::optional<double> number_in(std::string_view cell);
// A number or a failed attempt at one, as opposed to a title: it must never be passed over.
bool is_meant_as_value(std::string_view cell);

// Throws if their commas might as well mark thousands.
bool has_decimal_commas(const std::vector<Cell>& cells);
// Throws, naming the line, for anything but a number.
double value_of(const Cell& cell, bool decimal_comma);

}  // namespace ks
