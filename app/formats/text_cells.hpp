#pragma once

#include <optional>
#include <string>
#include <string_view>

// The numbers in a table's cells, as people type them.
namespace ks {

struct Cell {
  int line;
  std::string_view text;
};

// A line of only this is how pandas saves a missing value of a lone column. It is no blank line.
constexpr std::string_view lone_empty_cell = R"("")";

[[noreturn]] void throw_at(int line, const std::string& cause);
[[noreturn]] void throw_not_a_number(const Cell& cell);
// As much of a cell as a message should quote.
std::string_view excerpt_of(std::string_view cell);

// With either decimal mark.
std::optional<double> number_in(std::string_view cell);
// A number or a failed attempt at one, as opposed to a title: it must never be passed over.
bool is_meant_as_value(std::string_view cell);

// Whether a column's cells have decimal commas. 1,234 may be a thousand and more, or one and a bit,
// unless another value settles it.
class DecimalCommas {
 public:
  void take(const Cell& cell);
  // Throws if the commas might as well mark thousands.
  void require_clear() const;
  [[nodiscard]] bool are_used() const {
    require_clear();
    return are_used_;
  }

 private:
  std::optional<Cell> unclear_;
  bool is_settled_ = false;
  bool are_used_ = false;
};

// Throws, naming the line, for anything but a number.
double value_of(const Cell& cell, bool decimal_comma);

}  // namespace ks
