#pragma once

#include <string>
#include <vector>

namespace ks {

struct Table;
std::string table_text(const Table& table, bool as_markdown);

// The lines and tables of a text for a terminal, or in Markdown, with a blank line between each
// part and the next.
class Report {
 public:
  explicit Report(bool as_markdown) : as_markdown_(as_markdown) {}

  void add(const std::vector<std::string>& lines);
  void add(const Table& table);
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void append(const std::string& part);

  bool as_markdown_;
  std::string text_;
};

}  // namespace ks
