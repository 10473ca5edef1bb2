#pragma once

#include <functional>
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
// The same rows without keeping them. Returns the separator.
char for_each_row(std::string_view text, bool comma_can_separate,
                  const std::function<void(TextTable::Row)>& visit);

}  // namespace ks
