#pragma once

#include "ui/model/code_tokens.hpp"
#include "ui/panels/frame.hpp"

namespace ks {

// One file of a kernel in colour, with each line's cost in the margin and the findings under their
// lines. A click chooses a line.
class CodeView {
 public:
  void draw(const ImageFrame& frame, const std::string& file, const std::vector<Finding>& findings);
  // At the next `draw`.
  void scroll_to(int line) { wanted_line_ = line; }

 private:
  // Part of a line that fits the width, or of a finding's note.
  struct Row {
    int line;
    std::size_t first;
    std::size_t end;
    const Finding* finding;
  };

  [[nodiscard]] std::vector<Row> rows_for(const std::string& file,
                                          const std::vector<Finding>& findings,
                                          std::size_t columns) const;
  void draw_code(const Row& row, ImVec2 corner, float letter) const;

  std::string text_;
  std::vector<CodeLine> lines_;
  std::optional<int> wanted_line_;
};

// While this lives, text is in the font of code.
class CodeFont {
 public:
  CodeFont();
  ~CodeFont() { ImGui::PopFont(); }
  CodeFont(const CodeFont&) = delete;
  CodeFont& operator=(const CodeFont&) = delete;
};

}  // namespace ks
