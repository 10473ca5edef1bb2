#include "app/session/offscreen.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ks {

using std::chrono::milliseconds;

Offscreen::Offscreen(const Options& options)
    : size_(interface_size(options).value_or(Size{1600, 900})),
      choices_(options),
      context_(choices_.machine.card.get()),
      target_(size_),
      workbench_(choices_, options) {}

void Offscreen::frame() {
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(size_.width), static_cast<float>(size_.height)};
  io.DeltaTime = std::max(
      static_cast<float>(microseconds_since(std::exchange(last_frame_, Clock::now())) / 1e6),
      1e-6F);
  // As a desktop of this size would be set: 100% up to 1600×900, 225% at 4K.
  const float scale = std::max(std::min(io.DisplaySize.x / 1600, io.DisplaySize.y / 900), 1.0F);
  workbench_.frame(size_, std::floor(4 * scale) / 4, &*target_);
}

void Offscreen::resize(Size size) {
  target_.emplace(size_ = size);
}

void Offscreen::settle(Progress& progress) {
  Session& session = workbench_.session();
  // Frames would only take the cores and the card from the work that is waited for.
  for (frame(); !session.is_settled(); workbench_.advance()) {
    progress.report(scene().measurements.under_way ? scene().measurements.progress
                                                   : scene().live.check_progress.value_or(0));
    if (session.measurer().wants_display_times()) frame();
    std::this_thread::sleep_for(milliseconds(5));
    session.collect();
  }
  last_frame_ = Clock::now();
  // Dear ImGui and ImPlot size some things by the frame before.
  for (int i = 0; i < 3; ++i) frame();
}

double Offscreen::microseconds_per_live_frame(int frames, Progress& progress) {
  const auto start = Clock::now();
  for (int i = 0; i < frames; ++i) {
    progress.report(1.0 * i / frames);
    frame();
    glFinish();
    workbench_.session().live().wait_for_run(milliseconds(1000));
  }
  return microseconds_since(start) / frames;
}

Image Offscreen::picture() const {
  target_->bind();
  return screenshot_of(size_);
}

}  // namespace ks
