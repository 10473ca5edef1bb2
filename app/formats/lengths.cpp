#include "app/formats/lengths.hpp"

#include <format>
#include <map>

#include "gpu/core/text.hpp"

namespace ks {

double micrometres_in(std::string_view unit) {
  // The micro sign, the Greek letter, the sign in Latin-1, and ImageJ's escape for it.
  static const std::map<std::string, double> units{
      {"nm", 1e-3},        {"nanometer", 1e-3}, {"nanometre", 1e-3}, {"um", 1},
      {"\u00b5m", 1},      {"\u03bcm", 1},      {"\xb5m", 1},        {"\\u00b5m", 1},
      {"micron", 1},       {"micrometer", 1},   {"micrometre", 1},   {"mm", 1e3},
      {"millimeter", 1e3}, {"millimetre", 1e3}, {"cm", 1e4},         {"centimeter", 1e4},
      {"centimetre", 1e4}, {"m", 1e6},          {"meter", 1e6},      {"metre", 1e6}};
  std::string name = lower_case(unit);
  if (name.size() > 4 && name.ends_with('s')) name.pop_back();
  const auto found = units.find(name);
  return found == units.end() ? 0 : found->second;
}

std::optional<Spacing> spacing_of(double column, double row, double slice) {
  const auto length = [](double step) {
    return step >= 1e-6 && step <= 1e9 ? parse_number(std::format("{:.7g}", step)) : std::nullopt;
  };
  if (!length(column) || !length(row)) return std::nullopt;
  return Spacing{*length(column), *length(row), length(slice)};
}

}  // namespace ks
