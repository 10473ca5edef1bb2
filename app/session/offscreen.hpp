#pragma once

#include "app/session/workbench.hpp"
#include "ui/gl/headless.hpp"

namespace ks {

// The whole interface without a display, for `screenshot` and the tests.
class Offscreen {
 public:
  explicit Offscreen(const Options& options);

  void frame();
  void resize(Size size);
  // Draws frames until the result, its verdict and any race are there.
  void settle(Progress& progress);
  // The mean time of frames that each wait for a run of the filter, and for OpenGL to finish.
  double microseconds_per_live_frame(int frames, Progress& progress);

  [[nodiscard]] Image picture() const;
  [[nodiscard]] Workbench& workbench() { return workbench_; }
  [[nodiscard]] const Scene& scene() { return workbench_.session().scene(); }

 private:
  Size size_;
  Choices choices_;
  HeadlessContext context_;
  std::optional<RenderTarget> target_;
  Workbench workbench_;
  Clock::time_point last_frame_ = Clock::now();
};

}  // namespace ks
