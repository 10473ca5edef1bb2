#pragma once

#include "app/export/export_job.hpp"
#include "app/options/choices.hpp"
#include "app/session/height_mapper.hpp"
#include "app/session/kernel_loop.hpp"
#include "app/session/live_runner.hpp"
#include "app/session/measurer.hpp"

namespace ks {

// What the window shows, and the background work that keeps it up to date. It never waits for a
// kernel or a file, except for the first input.
class Session {
 public:
  // What the interface needs beyond the usual.
  struct Needs {
    bool host_copies = false;
    bool height_map = false;
  };

  // The choices must outlive it.
  explicit Session(const Choices& choices);

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] Measurer& measurer() { return measurer_; }

  // Once a frame: `collect` takes in finished work, and `advance` starts what is wanted next.
  void collect();
  void advance(Needs needs);
  // Stops all computing but an export, until the next `advance`.
  void suspend();

  // After `advance`: nothing more will change but the live time.
  [[nodiscard]] bool is_settled() const;
  void wait_for_run(Clock::duration patience) { runner_.wait(patience); }

  template <class Change>
    requires requires(Inputs inputs, Change change) { inputs.apply(change); }
  void apply(const Change& change) {
    inputs_.apply(change);
  }
  void apply(edit::Open open);
  void apply(edit::OpenRecent open);
  void apply(const edit::OpenExample& open);
  void apply(const edit::ChooseFilter& choice);
  void apply(edit::ResetFilter);
  void apply(edit::ResetEverything);
  void apply(const edit::SetValue& change);
  void apply(const edit::ChooseVariant& choice);
  void apply(const edit::ChooseBlock& choice);
  void apply(const edit::ChooseView& choice) { scene_.view = choice.name; }
  void apply(const edit::ChooseAgainst& choice) { scene_.against = choice.variant; }
  void apply(edit::ToggleCompanion) { scene_.shows_companion = !scene_.shows_companion; }
  void apply(edit::TogglePause) { scene_.is_paused = !scene_.is_paused; }
  void apply(const edit::ChangePlan& change) { scene_.plan = change.plan; }
  void apply(const edit::Measure& what);
  void apply(const edit::NewKernel& kernel);
  void apply(const edit::RemoveKernel& kernel);
  void apply(edit::ToggleSanitizer) { kernels_.toggle_sanitizer(); }
  void apply(edit::CloseRecording) { scene_.recording.reset(); }
  void apply(const edit::Export& to);
  void apply(edit::StopExport);
  void apply(edit::DismissNotice) { scene_.notice.reset(); }
  // Also writes it to standard error.
  void notify(std::string text, bool is_error);

  [[nodiscard]] ExportJob export_job(const edit::Export& to) const;
  [[nodiscard]] const Source& source() const { return *inputs_.opened().source(); }
  [[nodiscard]] bool is_exporting() const { return exporter_.is_busy(); }

  // The values of each of our filters that are not its defaults.
  [[nodiscard]] std::map<std::string, NamedValues> changed_values() const;
  // What an earlier run of the program left. The current filter takes part unless it `is_set_up`.
  void recall(const std::map<std::string, NamedValues>& values, bool is_set_up);
  void recall(const std::vector<RecentInput>& recent);

 private:
  // In session.cpp: what the user changes.
  void take_new_input();
  void open_recording(const std::string& name);
  void use_filter(const Filter& filter);
  void replan();
  void restart();
  [[nodiscard]] const Variant& usual_variant(const Filter& filter) const;

  // In session_records.cpp: what comes from screenshots, examples and earlier runs.
  void restore(const Screenshot& screenshot);
  void start_example(const Example& example);
  // Returns a sentence for each thing that is not as the record has it.
  std::vector<std::string> set_up(const Record& record);
  void choose_recorded_variant(const Setup& setup, std::vector<std::string>& notes);

  // In session_kernels.cpp: the users' kernels.
  void take_new_version(const KernelFile& file);
  void switch_filter_keeping_values(const Filter& filter);
  void follow_kernels();
  void start_wanted_race();

  // In session_work.cpp: the result and its verdict.
  void stop_all_but_measuring();
  void start_run(bool wants_host_copy);
  void accept(const Result& result);
  void start_check();
  [[nodiscard]] bool has_reference() const { return reference_.task == scene_.task; }
  [[nodiscard]] bool needs_verdict() const;
  Worker::OnFailure notify_of_failure();

  // In session_views.cpp: what is derived from those, when it is looked at.
  void start_helper();
  bool start_levels();  // these two say whether there was anything to start
  bool start_companion();
  void start_extra_view();
  void start_contrast();

  Scene scene_;
  Machine background_;  // the same card with another stream, to keep out of the live time
  std::map<const Filter*, Settings> settings_of_others_;

  Request submitted_;
  std::pair<const Variant*, Block> last_timed_;
  Reference reference_;
  SharedTask referencing_;
  SharedImage checked_;
  std::pair<SharedInput, Settings> levels_wanted_;
  Derived derived_wanted_;
  std::pair<SharedInput, const Filter*> companion_wanted_;
  std::tuple<Request, Request, SharedImage> contrast_wanted_;

  std::optional<edit::Measure> wanted_race_;
  LiveRunner live_;
  // Last, so that they stop before what their jobs use goes.
  Inputs inputs_;
  HeightMapper mapper_;
  Measurer measurer_;
  KernelLoop kernels_;
  Worker runner_;
  Worker checker_;
  Worker helper_;
  Worker comparer_;
  Worker exporter_;
};

}  // namespace ks
