#pragma once

#include "ui/panels/frame.hpp"

namespace ks {

// A message at the head of the canvas. An error stays until it is dismissed, and any other message
// until it has been on display for some seconds.
class NoticePanel {
 public:
  void draw(const Notice& notice, const Box& area, Edits& edits);

 private:
  Clock::time_point posted_;
  double shown_since_ = 0;  // by the frames' clock
};

}  // namespace ks
