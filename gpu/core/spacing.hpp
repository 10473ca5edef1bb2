#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ks {

// Micrometres from one column, row and slice to the next.
struct Spacing {
  double column = 1;
  double row = 1;
  std::optional<double> slice;
  bool operator==(const Spacing&) const = default;
};

// "X,Y" or "X,Y,Z". Throws UsageError, saying what is allowed.
Spacing parse_spacing(std::string_view text);
std::string spacing_text(const Spacing& spacing);

}  // namespace ks
