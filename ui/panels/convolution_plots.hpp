#pragma once

#include "ui/panels/panels.hpp"

namespace ks {

// a, b and c of a min-plus convolution, with the pair that wins at the cursor. Two series are
// plotted one above the other; an image's line under the cursor, side by side.
class ConvolutionPlots {
 public:
  void draw(const ImageFrame& frame);

 private:
  void refresh(const ImageFrame& frame);
  void draw_plot(const ImageFrame& frame, char name, const std::vector<double>& values, int marked,
                 ImVec2 size);

  Convolution shown_;
  std::weak_ptr<const Image> source_;
  int line_ = -1;
  bool is_stacked_ = false;
  Range indices_;  // which the plots share
};

// Those plots, the matches or the profile: whichever describes the pixel under the cursor.
void draw_at_cursor(const ImageFrame& frame, ConvolutionPlots& convolution);

}  // namespace ks
