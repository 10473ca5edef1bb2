#include "ui/gl/window.hpp"

#include <csignal>
#include <format>

#include "app/commands/commands.hpp"
#include "app/session/keeper.hpp"

namespace ks {
namespace {

// Ctrl-C and a desktop's logging out close the window as its button does.
std::atomic<int> closing_signal = 0;

void on_closing_signal(int signal) {
  closing_signal = signal;
  std::signal(signal, SIG_DFL);  // a second one does not wait
}

}  // namespace

int window_command(const Options& options) {
  const std::optional<Size> size = interface_size(options);
  const Choices choices(options);
  Window window(size);
  Workbench workbench(choices, options);
  // A command line that sets anything states the whole experiment.
  const bool is_set_up =
      !options.assignments.empty() || !choices.shelf->files().empty() || choices.screenshot;
  Keeper keeper(workbench, is_set_up, config_folder(), state_folder());
  Preferences& kept = keeper.preferences();
  if (!size) window.restore(kept.window, kept.is_maximised);
  window.show();
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, on_closing_signal);
  const Window::Input input(window);
  const Scene& scene = workbench.session().scene();

  while (!window.should_close() && !workbench.wants_to_quit() && closing_signal == 0) {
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
    window.set_title(std::format("{} · {} · {} — kernelscope", scene.input.current->name,
                                 scene.chosen.filter->name, scene.chosen.variant->name));
    window.present();
    kept.is_maximised = window.is_maximised();
    if (!kept.is_maximised) kept.window = window.size();
    keeper.keep_up();

    // Where presenting does not wait for the display, frames would come as fast as they can.
    std::this_thread::sleep_until(
        start + std::chrono::duration<double>(0.95 * Window::seconds_per_refresh()));
    const bool is_idle =
        scene.chosen.is_paused && workbench.session().is_settled() && !ImGui::IsAnyItemActive();
    Window::handle_events(is_idle ? 0.1 : 0);
  }
  workbench.close();
  keeper.close();
  return closing_signal == 0 ? 0 : 128 + closing_signal;
}

}  // namespace ks
