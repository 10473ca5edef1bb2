#pragma once

#include <set>
#include <string>
#include <utility>

struct ImFont;

namespace ks {

// Fills the gaps of our fonts from the system's, for file names in Chinese, say. Nothing is looked
// for until a frame has drawn a character that is missing.
class SystemFonts {
 public:
  // Call it between frames.
  void fill_gaps();

 private:
  void add_font_with(ImFont& font, unsigned character);

  std::set<std::pair<const ImFont*, unsigned>> looked_for_;
  std::set<std::pair<const ImFont*, std::string>> added_;
};

}  // namespace ks
