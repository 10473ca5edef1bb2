#pragma once

#include "app/commands/options.hpp"
#include "app/session/live_runner.hpp"
#include "app/session/worker.hpp"

namespace ks {

// What the window shows, and the background work that keeps it up to date. It never waits for a
// kernel or a file, except for the first input.
class Session {
 public:
  // The choices must outlive it.
  Session(const Choices& choices, SourceOptions source_options);

  [[nodiscard]] const Scene& scene() const { return scene_; }

  // Once a frame: `collect` takes in finished work, and `advance` starts what is wanted next.
  void collect();
  void advance(bool wants_host_copies);
  // Stops all computing until the next `advance`.
  void suspend();

  // After `advance`: nothing more will change but the live time.
  [[nodiscard]] bool is_settled() const;
  void wait_for_run(Clock::duration patience) { runner_.wait(patience); }

  void apply(const edit::Open& open);
  void apply(const edit::GoToSlice& go);
  void apply(const edit::ChooseFilter& choice);
  void apply(const edit::SetValue& change);
  void apply(const edit::ChooseVariant& choice);
  void apply(const edit::ChooseBlock& choice);
  void apply(const edit::ChooseView& choice) { scene_.view = choice.name; }
  void apply(edit::TogglePause) { scene_.is_paused = !scene_.is_paused; }
  void apply(edit::ToggleRace);
  void apply(edit::DismissNotice) { scene_.notice.reset(); }
  // Also writes it to standard error.
  void notify(std::string text, bool is_error);

 private:
  enum class RaceState : u8 { idle, wanted, running };

  // In session.cpp: what the user changes.
  void show(std::shared_ptr<const Source> source, SharedInput input);
  void use_filter(const Filter& filter);
  void replan();
  void restart();

  // In session_work.cpp: what is computed as a consequence.
  void start_run(bool wants_host_copy);
  void accept(const Result& result);
  void start_check();
  void start_race();
  void start_helper();
  [[nodiscard]] bool has_reference() const { return reference_.task == scene_.task; }
  [[nodiscard]] bool needs_verdict() const;
  Worker::OnFailure notify_of_failure();

  Scene scene_;
  SourceOptions source_options_;
  std::shared_ptr<const Source> source_;
  std::optional<edit::Open> lone_series_;                             // waits for its partner
  std::pair<std::shared_ptr<const Source>, SharedInput> last_image_;  // for when series give way
  std::map<const Filter*, Settings> settings_of_others_;

  Request submitted_;
  std::pair<const Variant*, Block> last_timed_;
  Reference reference_;
  SharedTask referencing_;
  SharedImage checked_;
  std::pair<SharedInput, Settings> levels_wanted_;
  Derived derived_wanted_;
  RaceState race_state_ = RaceState::idle;

  LiveRunner live_;
  // Last, so that they stop before what their jobs use goes.
  Worker loader_;
  Worker runner_;
  Worker checker_;
  Worker helper_;
};

}  // namespace ks
