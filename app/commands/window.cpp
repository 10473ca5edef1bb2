#include "ui/gl/window.hpp"

#include <fmt/format.h>

#include <csignal>
#include <utility>

#include "app/commands/commands.hpp"
#include "app/session/preference_store.hpp"
#include "ui/model/verdict_words.hpp"
#include "ui/model/words.hpp"

namespace ks {
namespace {

// Ctrl-C, a terminal's closing and a desktop's logging out close the window as its button does.
std::atomic<int> closing_signal = 0;

void on_closing_signal(int signal) {
  closing_signal = signal;
  std::signal(signal, SIG_DFL);  // a second one does not wait
}

// It tells how a save went even while an editor covers the window.
std::string title_of(const Scene& scene) {
  const Chosen& chosen = scene.chosen;
  const Live& live = scene.live;
  std::string title =
      fmt::format("{} · {} · {}{}", scene.input.title(), chosen.filter->name, chosen.variant->name,
                  chosen.is_simulated() ? " (simulated)" : "");
  using enum VerdictWords::Kind;
  const VerdictWords verdict = verdict_words(live, chosen, scene.kernels);
  if (verdict.kind == has_errors) {
    title += " · " + verdict.words;
  } else if (verdict.kind == has_finding) {
    title += " · " + finding_label(live.diagnosis->findings.front());
  } else if (chosen.variant->user != nullptr && verdict.kind == cannot_run) {
    title += " · not checked";
  } else if (chosen.variant->user != nullptr && live.is_current && verdict.kind != waiting) {
    title += verdict.kind == passed    ? " · matches"
             : verdict.kind == differs ? " · differs"
                                       : " · not checked";
  }
  return title + " — kernelscope";
}

// While corrections are unsaved, the first request only gets a warning.
bool is_closing(Window& window, Workbench& workbench, bool& has_warned) {
  const std::string& cause = workbench.session().scene().correcting.why_unsaved;
  has_warned &= !cause.empty();
  if (!window.should_close() && !workbench.wants_to_quit()) return false;
  if (cause.empty() || std::exchange(has_warned, true)) return true;
  window.stay_open();
  workbench.stay_open();
  workbench.session().messenger().warn(
      "Some corrections are not saved yet: " + cause +
      ". They will be as soon as that is put right. If you close the window again, they go to the "
      "temporary folder, or else to the terminal.");
  return false;
}

}  // namespace

int window_command(const Options& options) {
  const std::optional<Size> size = interface_size(options);
  const Choices choices(options);
  Window window(size);
  Workbench workbench(choices, options, true);
  // A command line that sets anything states the whole experiment.
  const bool is_set_up =
      !options.assignments.empty() || !choices.shelf->files().empty() || choices.screenshot;
  PreferenceStore preference_store(workbench, is_set_up, config_folder(), state_folder(),
                                   options.device != "auto" || choices.screenshot);
  Preferences& kept = preference_store.preferences();
  if (!size) window.restore(kept.window, kept.is_maximised);
  window.show();
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, on_closing_signal);
  if (std::signal(SIGHUP, on_closing_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // nohup
  const Window::Input input(window);
  const Scene& scene = workbench.session().scene();

  Pacer pacer(Clock::now());

  bool has_warned = false;
  while (!is_closing(window, workbench, has_warned) && closing_signal == 0) {
    const auto start = Clock::now();
    if (window.is_hidden()) {
      pacer = Pacer(start);
      workbench.session().suspend();
      Window::handle_events(1);
      continue;
    }
    if (std::vector<std::string> files = window.take_dropped_files(); !files.empty())
      workbench.apply(edit::Open{std::move(files)});
    const bool is_touched = window.take_damage() || Window::Input::is_in_use();
    if (pacer.wants_frame(start, is_touched ? Activity::moving : workbench.activity())) {
      workbench.interface().view().frames_per_second = pacer.frames_per_second();
      Window::Input::begin_frame();
      workbench.frame({window.framebuffer_size(), window.scale()}, pacer.is_at_rest());
      window.set_title(title_of(scene));
      window.present();
    } else {
      workbench.work(pacer.is_at_rest());
    }
    kept.is_maximised = window.is_maximised();
    if (!kept.is_maximised) kept.window = window.size();
    preference_store.keep_up();

    // Where presenting does not wait for the display, frames would come as fast as they can.
    std::this_thread::sleep_until(
        start + std::chrono::duration<double>(0.95 * Window::seconds_per_refresh()));
    Window::handle_events(pacer.patience_seconds());
  }
  workbench.close();
  preference_store.close();
  return closing_signal == 0 ? 0 : 128 + closing_signal;
}

}  // namespace ks
