#pragma once

#include "ui/model/code_tokens.hpp"
#include "ui/panels/frame.hpp"

namespace ks {

// One file of a kernel in colour, with each line's cost in the margin and the findings under their
// lines. A click chooses a line.
class CodeView {
 public:
  void draw(const ImageFrame& frame, const std::string& file, const std::vector<Finding>& findings);
  // A file that does not compile, with the compiler's remarks under their lines and no costs.
  void draw_failed(const SourceFile& file, const Diagnostics& diagnostics);
  // At the next `draw`.
  void scroll_to(int line) { wanted_line_ = line; }

 private:
  // A finding or a diagnostic, under its line.
  struct Note {
    int line;
    std::string words;
    ImU32 ink;
    std::string help;
  };
  // Part of a line that fits the width, or of a note.
  struct Row {
    int line;
    std::size_t first;
    std::size_t end;
    const Note* note;
  };

  // Draws what lies behind a row of code, which is the last item.
  using DrawBehind = std::function<void(const Row&, const Box&, float letter)>;

  [[nodiscard]] std::vector<Row> rows_for(const std::vector<Note>& notes,
                                          std::size_t columns) const;
  void draw_text(std::string_view text, const std::vector<Note>& notes,
                 const DrawBehind& draw_behind);
  static void draw_note(const Row& row, const Box& box, float letter);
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
