#pragma once

#include <deque>
#include <optional>
#include <variant>

#include "gpu/measure/race.hpp"

// All that the interface is told, and all that it can ask for.
namespace ks {

// One finished run.
struct Result {
  std::shared_ptr<const Run> run;  // its output buffer stays untouched for as long as this is held
  SharedImage output;  // on the host; at times that of an earlier run of the same request
  Extent extent;
  double microseconds = 0;

  [[nodiscard]] const Request& request() const { return run->request(); }
  [[nodiscard]] const Task& task() const { return *request().task; }
};

// One of a filter's extra views, computed from a result.
struct Derived {
  const ExtraView* view = nullptr;
  SharedImage source;
  SharedImage image;
  Extent extent;
};

// The values that the threshold is compared with.
struct Levels {
  Histogram histogram;
  Range range;
  bool are_outputs = false;
};

struct LiveTime {
  double microseconds = 0;
  bool is_first_of_request = false;
  std::string change;  // set where the variant or the block is another than before
};

struct Notice {
  std::string text;
  bool is_error = false;
  Clock::time_point posted = Clock::now();
};

struct Scene {
  const Machine* machine = nullptr;
  SharedInput input;
  int slice = 0;
  int slice_count = 1;
  bool is_loading = false;

  const Filter* filter = nullptr;
  Settings settings;
  const Variant* variant = nullptr;
  Block block;
  std::string view = "output";
  bool is_paused = false;

  SharedTask task;                       // null if the filter refuses the input
  std::string problem;                   // why the request does not run
  std::shared_ptr<const Result> result;  // of this filter and input, but maybe of older settings
  std::optional<Verdict> verdict;        // of `result`
  Derived derived;
  std::shared_ptr<const Levels> levels;
  std::deque<LiveTime> times;
  std::optional<Race> race;
  std::optional<Notice> notice;

  // Set while that work has been going on for long enough to be worth showing.
  std::optional<double> run_progress;
  std::optional<double> check_progress;
  std::optional<double> race_progress;

  [[nodiscard]] Request request() const { return {task, variant, block}; }
  [[nodiscard]] bool result_is_current() const { return result && result->request() == request(); }
  // The extra view that the chosen view shows, if any.
  [[nodiscard]] const ExtraView* extra_view() const;
};

// "input", "output", "split", then the filter's own.
std::vector<std::string> view_names(const Filter& filter);

namespace edit {

struct Open {
  std::vector<std::string> inputs;
  std::string column;  // of text series
};
struct GoToSlice {
  int slice;
};
struct ChooseFilter {
  const Filter* filter;
};
struct SetValue {
  std::string key;
  Value value;
};
struct ChooseVariant {
  const Variant* variant;
};
struct ChooseBlock {
  Block block;
};
struct ChooseView {
  std::string name;
};
struct TogglePause {};
struct ToggleRace {};
struct DismissNotice {};
struct SaveWindow {};
struct SaveOutput {};
struct Quit {};

}  // namespace edit

using Edit = std::variant<edit::Open, edit::GoToSlice, edit::ChooseFilter, edit::SetValue,
                          edit::ChooseVariant, edit::ChooseBlock, edit::ChooseView,
                          edit::TogglePause, edit::ToggleRace, edit::DismissNotice,
                          edit::SaveWindow, edit::SaveOutput, edit::Quit>;
using Edits = std::vector<Edit>;

}  // namespace ks
