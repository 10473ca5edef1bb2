#pragma once

#include <cstddef>
#include <string_view>

#include "app/formats/formats.hpp"
#include "app/formats/text_table.hpp"

namespace ks {

// The values must start within this many lines, not counting blank ones and comments.
constexpr std::size_t most_title_lines = 1000;

// Where a series stands in a text.
struct SeriesPlace {
  char separator = ',';
  std::size_t column = 0;  // of a row, the first value's
  int first_line = 1;
  int heading_line = 0;      // of the header or unit just above the values; 0 for none
  std::string_view heading;  // its cell in the column
  bool is_row = false;
  bool is_only_column = false;  // nobody chose it, so there must be no other
  bool ends_header = false;     // its name is the header's last
};

// Throws, naming a line, where the place is in doubt.
SeriesPlace place_of_series(std::string_view text, const TextOptions& options);

// `header` may be null.
[[noreturn]] void throw_ambiguous_columns(const TextRow& wide, const TextRow* header,
                                          char separator);

}  // namespace ks
