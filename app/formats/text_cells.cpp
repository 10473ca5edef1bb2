#include "app/formats/text_cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "gpu/core/text.hpp"

namespace ks {
namespace {

// 1,234 may be a thousand and more, or one and a bit, unless another value settles it.
void refuse_unclear_commas(const std::vector<Cell>& cells) {
  const Cell* unclear = nullptr;
  for (const Cell& cell : cells) {
    const std::size_t comma = cell.text.find(',');
    if (comma == std::string_view::npos) continue;
    const std::size_t first_digit = cell.text.find_first_of("0123456789");
    if (first_digit > comma || cell.text.size() - comma != 4 || comma - first_digit > 3 ||
        cell.text[first_digit] == '0')
      return;
    if (unclear == nullptr) unclear = &cell;
  }
  if (unclear == nullptr) return;
  throw_at(unclear->line,
           std::format("has '{}', where the comma may mark decimals or thousands: say "
                       "--decimal-comma, or save without thousands separators",
                       unclear->text));
}

}  // namespace

void throw_at(int line, const std::string& cause) {
  throw std::runtime_error(std::format("line {} {}", line, cause));
}

std::optional<double> number_in(std::string_view cell) {
  std::string text(cell);
  if (constexpr std::string_view minus = "−"; text.starts_with(minus))
    text.replace(0, minus.size(), "-");
  std::ranges::replace(text, ',', '.');
  return text == "∞" ? std::numeric_limits<double>::infinity() : parse_number(text);
}

bool is_meant_as_value(std::string_view cell) {
  constexpr std::array missing{"na", "n/a", "#n/a", "null", "none", "?"};
  const bool is_numeric = cell.find_first_of("0123456789") != std::string_view::npos &&
                          cell.find_first_not_of("0123456789+-.,eE%$ ") == std::string_view::npos &&
                          cell.find_first_of("eE") != 0 && std::ranges::count(cell, '-') < 2;
  const bool has_wide_digit = cell >= "０" && cell < "：";
  return number_in(cell) || is_numeric || has_wide_digit || cell.ends_with('!') ||
         cell == lone_empty_cell || std::ranges::find(missing, lower_case(cell)) != missing.end();
}

bool has_decimal_commas(const std::vector<Cell>& cells) {
  refuse_unclear_commas(cells);
  return std::ranges::any_of(cells, [](const Cell& cell) {
    return cell.text.find(',') != std::string_view::npos && number_in(cell.text);
  });
}

double value_of(const Cell& cell, bool decimal_comma) {
  if (cell.text.empty() || cell.text == lone_empty_cell)
    throw_at(cell.line, "has an empty cell among the values");
  const auto value = number_in(cell.text);
  if (!value || std::isnan(*value))
    throw_at(cell.line, std::format("has '{}', which is not a number", cell.text.substr(0, 60)));
  if (decimal_comma && cell.text.find('.') != std::string_view::npos) {
    throw_at(cell.line, std::format("has '{}', with a point, among decimal commas", cell.text));
  }
  return *value;
}

}  // namespace ks
