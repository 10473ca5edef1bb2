#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ks {

// Delimited text cut into cells, without quotes, spaces around cells, blank lines or # comments.
struct TextTable {
  struct Row {
    int line;                             // from 1
    std::vector<std::string_view> cells;  // never empty, and the last is not blank

    [[nodiscard]] std::string_view at(std::size_t column) const {
      return column < cells.size() ? cells[column] : std::string_view{};
    }
  };

  std::vector<Row> rows;
  char separator = '\n';  // which no line holds, for a single column
};

// The last line decides the separator, since titles come first and may hold any.
TextTable split_table(std::string_view text, bool comma_can_separate);

}  // namespace ks
