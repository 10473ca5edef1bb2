#pragma once

#include <optional>

#include "gpu/core/progress.hpp"

struct GLFWwindow;

namespace ks {

// Tells whether a Wayland window is out of sight. GLFW cannot, since the protocol has no such
// state: a compositor just stops answering that it is ready for the window's next frame.
class WaylandFrames {
 public:
  // Call it before each swap of buffers. It does nothing on X11.
  void ask(GLFWwindow* window);
  [[nodiscard]] bool are_unanswered() const {
    return unanswered_since_ && Clock::now() - *unanswered_since_ > std::chrono::seconds(1);
  }

 private:
  std::optional<Clock::time_point> unanswered_since_;
};

}  // namespace ks
