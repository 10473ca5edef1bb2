#pragma once

#include "ui/panels/code_view.hpp"

namespace ks {

// The pane beside the image: a file of the chosen variant, and on request its PTX or SASS. After
// a save that does not compile it has that text, with the errors.
class SourcePanel {
 public:
  void draw(const ImageFrame& frame);

 private:
  void follow(const ImageFrame& frame, const std::vector<std::string>& files,
              const std::vector<Finding>& findings);
  void draw_heading(const ImageFrame& frame, const std::vector<std::string>& files);
  void draw_listing(const ImageFrame& frame);
  void draw_failed(const KernelFile& file);

  CodeView code_;
  std::string file_;
  std::optional<SourceLine> start_;        // where the variant was last opened
  std::optional<SourceLine> listed_line_;  // that the listing was last scrolled to
  std::optional<Diagnostic> error_;        // that the text was last scrolled to
};

}  // namespace ks
