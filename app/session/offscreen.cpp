#include "app/session/offscreen.hpp"

#include <algorithm>
#include <cmath>
#include <thread>

namespace ks {

Offscreen::Offscreen(const Options& options, bool has_user)
    : size_(interface_size(options).value_or(Size{1600, 900})),
      choices_(options),
      context_(choices_.machine.card.get()),
      target_(size_),
      workbench_(choices_, options, has_user) {}

void Offscreen::draw_frame(bool is_seen) {
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(size_.width), static_cast<float>(size_.height)};
  // By this clock a double click, a tooltip or a message takes as many frames on any machine.
  io.DeltaTime = 1.0F / 60;
  // As a desktop of this size would be set: 100% up to 1600×900, 225% at 4K.
  const float scale = std::max(std::min(io.DisplaySize.x / 1600, io.DisplaySize.y / 900), 1.0F);
  workbench_.frame({size_, std::floor(4 * scale) / 4, &*target_, is_seen});
  // As with a display's two buffers, OpenGL may be one frame behind. Mesa keeps memory for each
  // frame that is queued, and the busier the machine, the more would queue.
  if (last_frame_) glClientWaitSync(last_frame_.get(), 0, GL_TIMEOUT_IGNORED);
  last_frame_.reset(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
  glFlush();
}

Image Offscreen::picture() {
  target_->bind();
  workbench_.interface().render();
  return screenshot_of(size_);
}

void Offscreen::settle(Progress& progress) {
  Session& session = workbench_.session();
  const Live& live = scene().live;
  // Frames and repeated runs would only take the cores and the GPU from the work that is waited
  // for.
  for (frame(); !session.is_settled(); workbench_.work(live.check_progress.has_value())) {
    progress.report(scene().measurements.under_way
                        ? scene().measurements.progress
                        : live.check_progress.value_or(live.run_progress.value_or(0)));
    if (session.measurer().wants_display_times()) frame();
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  // Dear ImGui and ImPlot size some things by the frame before.
  for (int i = 0; i < 3; ++i) frame();
}

double Offscreen::microseconds_per_live_frame(int frames, Progress& progress) {
  const auto start = Clock::now();
  for (int i = 0; i < frames; ++i) {
    progress.report(1.0 * i / frames);
    draw_frame(true);
    workbench_.session().live().wait_for_run(std::chrono::minutes(1));
  }
  glFinish();
  return microseconds_since(start) / frames;
}

}  // namespace ks
