#include "ui/gl/window.hpp"

#include <format>

#include "app/commands/commands.hpp"
#include "app/session/workbench.hpp"

namespace ks {

int window_command(const Options& options) {
  const std::optional<Size> size = interface_size(options);
  const Choices choices(options);
  Window window(size, true);
  Workbench workbench(choices, options);
  const Window::Input input(window);
  const Scene& scene = workbench.session().scene();

  while (!window.should_close() && !workbench.wants_to_quit()) {
    const auto start = Clock::now();
    if (window.is_hidden()) {
      workbench.session().suspend();
      Window::handle_events(1);
      continue;
    }
    if (std::vector<std::string> files = window.take_dropped_files(); !files.empty())
      workbench.apply(edit::Open{std::move(files)});
    Window::Input::begin_frame();
    workbench.frame(window.framebuffer_size(), window.scale(), nullptr);
    window.set_title(std::format("{} · {} · {} — kernelscope", scene.input->name,
                                 scene.filter->name, scene.variant->name));
    window.present();

    // Where presenting does not wait for the display, frames would come as fast as they can.
    std::this_thread::sleep_until(
        start + std::chrono::duration<double>(0.95 * Window::seconds_per_refresh()));
    const bool is_idle =
        scene.is_paused && workbench.session().is_settled() && !ImGui::IsAnyItemActive();
    Window::handle_events(is_idle ? 0.1 : 0);
  }
  return 0;
}

}  // namespace ks
