#pragma once

#include "ui/panels/code_view.hpp"

namespace ks {

// The pane beside the image: a file of the chosen variant, and on request its PTX or SASS.
class SourcePanel {
 public:
  void draw(const ImageFrame& frame);

 private:
  void follow(const ImageFrame& frame, const std::vector<std::string>& files,
              const std::vector<Finding>& findings);
  void draw_heading(const ImageFrame& frame, const std::vector<std::string>& files);
  void draw_listing(const ImageFrame& frame);

  CodeView code_;
  std::string file_;
  std::optional<SourceLine> start_;        // where the variant was last opened
  std::optional<SourceLine> listed_line_;  // that the listing was last scrolled to
};

}  // namespace ks
