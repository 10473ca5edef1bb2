#pragma once

#include "app/session/input_watcher.hpp"
#include "app/session/slice_cache.hpp"
#include "app/stored/screenshot_file.hpp"
#include "ui/model/edits.hpp"

namespace ks {

// A source that has been opened, at one of its slices.
struct Opened {
  std::shared_ptr<SliceCache> slices;
  int slice = 0;
  SharedInput input;
  SharedImage truth;  // f32, a line per slice; null without one
  std::shared_ptr<FileWatch> watch;

  [[nodiscard]] const std::shared_ptr<const Source>& source() const { return slices->source(); }
};

// Reads that slice, or the nearest that exists, and the source's truth.
Opened open_at(std::shared_ptr<const Source> source, int slice);

// Opens files and goes through their slices in the background, and keeps that part of the scene.
class Inputs {
 public:
  struct Listener {
    std::function<void()> on_new_input;
    std::function<void(const Screenshot&)> on_screenshot;  // once its input is shown
    std::function<void(std::string text, bool is_error)> notify;
  };

  Inputs(Scene& scene, Listener listener) : scene_(scene), listener_(std::move(listener)) {}

  [[nodiscard]] const Opened& opened() const { return opened_; }
  [[nodiscard]] bool is_busy() const { return loader_.is_busy(); }
  void collect();
  void play();

  void show(Opened opened);
  // For a filter that takes no series: the last image, or else its example.
  void return_to_image();

  void ask_for_input_of(const Screenshot& screenshot);
  // Calls `then` once they are shown.
  void load(std::vector<std::string> inputs, SourceOptions options, int slice = 0,
            const Worker::Reply& then = {});

  void apply(const edit::Open& open);
  void apply(edit::ForgetRecent) { scene_.recent.clear(); }
  void apply(const edit::Reread& reread);
  void apply(const edit::PreviewRaw& preview);
  void apply(edit::DismissRaw);
  void apply(const edit::GoToSlice& go);
  void apply(edit::TogglePlayback) {
    scene_.is_playing = !scene_.is_playing && scene_.slice_count > 1;
  }

 private:
  void open(const edit::Open& open, const std::optional<edit::Open>& partner, SourceOptions options,
            const Worker::Post& post);
  void reopen(const Screenshot& screenshot, const Worker::Post& post);
  void reload_if_changed();
  void read_ahead(int step);
  Worker::OnFailure notify_of_failure();

  Scene& scene_;
  Listener listener_;
  Opened opened_;
  Opened last_image_;
  std::optional<edit::Open> lone_series_;  // waits for its partner
  std::optional<RawLayout> last_raw_;
  Clock::time_point last_step_;
  InputWatcher watcher_;
  Worker loader_;
  Worker reader_ahead_;
};

}  // namespace ks
