#pragma once

#include "app/session/workbench.hpp"
#include "ui/gl/headless.hpp"

namespace ks {

// The whole interface without a display, for `screenshot` and the tests.
class Offscreen {
 public:
  // Without a user, what a dialog would ask about the first input is an error.
  Offscreen(const Options& options, bool has_user);

  void frame() { draw_frame(false); }
  void resize(Size size) { target_.emplace(size_ = size); }
  // Draws frames until the result, its verdict and any benchmark are there.
  void settle(Progress& progress);
  // The mean time of frames that each wait for a run of the filter, until OpenGL has drawn them
  // all.
  double microseconds_per_live_frame(int frames, Progress& progress);

  // Of the last frame.
  [[nodiscard]] Image picture();
  [[nodiscard]] Workbench& workbench() { return workbench_; }
  [[nodiscard]] const Scene& scene() { return workbench_.session().scene(); }

 private:
  void draw_frame(bool is_seen);

  Size size_;
  Choices choices_;
  HeadlessContext context_;
  std::optional<RenderTarget> target_;
  std::unique_ptr<std::remove_pointer_t<GLsync>, PFNGLDELETESYNCPROC> last_frame_{nullptr,
                                                                                  glDeleteSync};
  Workbench workbench_;
};

}  // namespace ks
