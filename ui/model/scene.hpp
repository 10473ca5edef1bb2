#pragma once

#include <deque>
#include <optional>
#include <set>

#include "gpu/measure/surface_statistics.hpp"
#include "gpu/measure/sweep.hpp"
#include "ui/model/examples.hpp"
#include "ui/model/kernel_file.hpp"

// All that the interface is told.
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

// An output set against that of another variant.
struct Contrast {
  Request request;
  Request against;
  std::shared_ptr<const Difference> difference;  // null if the other cannot run
  std::string problem;
};

enum class Measurement : u8 { race, blocks, best_block, sweep };

struct RacePlan {
  std::set<const Variant*> left_out;
  Cache cache = Cache::cold;
  double budget_seconds = default_budget_seconds;
};

// Races that were run here, and what they were asked to measure.
struct Measured {
  SharedTask task;
  Cache cache = Cache::cold;
  Races races;  // empty until there is one
};

// Races from a file, or from another machine.
struct Recording {
  std::string name;
  std::vector<Races> sets;  // a screenshot may hold a race, blocks and a sweep
};

// What a screenshot was of, while the user is asked where that is.
struct MissingInput {
  std::string screenshot;
  std::string description;
};

// A surface that is drawn beside the result.
struct OtherSurface {
  std::string name;
  SharedImage rows;  // null if there is none
};

// The surfaces of a whole stack.
struct HeightMap {
  const Filter* filter = nullptr;
  Settings settings;
  SharedImage rows;     // a line for each slice that is done so far
  SharedImage picture;  // of `rows`, maybe reduced
  SurfaceStatistics statistics;
  std::optional<SurfaceErrors> errors;  // once all slices are done, if there is a truth
  std::vector<std::string> problems;    // of the slices that were left as gaps
  std::string variant;
  double microseconds = 0;  // without loading
};

// A file that may be headerless samples, while the user looks for their layout.
struct RawPrompt {
  std::string path;
  RawLayout layout;
  u64 file_bytes = 0;
  SharedInput preview;
  std::string mismatch;  // empty when the layout fits
};

struct Scene {
  const Machine* machine = nullptr;
  SharedInput input;
  std::string source_name;  // the first input's, without its folder or extension
  SourceOptions reading;
  int slice = 0;
  int slice_count = 1;
  bool is_loading = false;
  bool is_playing = false;
  std::optional<RawPrompt> raw_prompt;
  std::shared_ptr<const MissingInput> missing_input;
  std::vector<RecentInput> recent;  // the newest first

  const Filter* filter = nullptr;
  Settings settings;
  const Variant* variant = nullptr;
  std::map<const Variant*, Block> blocks;  // those that the user chose
  std::string view = "output";
  const Variant* against = nullptr;  // in the difference view
  bool shows_companion = false;
  bool is_paused = false;
  std::shared_ptr<const Look> wanted_look;  // each is taken once
  const Example* example = nullptr;
  std::string recorded_run;  // what the screenshot that was opened says of its run

  SharedTask task;                       // null if the filter refuses the input
  std::string problem;                   // why the request does not run
  std::shared_ptr<const Result> result;  // of this filter and input, but maybe of older settings
  std::optional<Verdict> verdict;        // of `result`
  Derived derived;
  Contrast contrast;
  std::shared_ptr<const Levels> levels;
  std::deque<LiveTime> times;
  std::optional<Notice> notice;

  SharedImage labels;      // f32, this slice's line of the labelled surface
  OtherSurface truth;      // the same, rounded
  OtherSurface companion;  // by the other filter that finds surfaces
  std::shared_ptr<const HeightMap> height_map;

  std::vector<KernelFile> kernels;
  std::optional<SanitizerReport> sanitizer_report;
  bool is_compiling = false;
  bool is_sanitizing = false;

  RacePlan plan;
  std::vector<Axis> axes;
  Measured race;
  Measured block_race;
  Measured sweep;
  std::shared_ptr<const Recording> recording;
  std::optional<Measurement> measuring;
  double measuring_progress = 0;

  // Set while that work has been going on for long enough to be worth showing.
  std::optional<double> run_progress;
  std::optional<double> check_progress;
  std::optional<double> export_progress;

  [[nodiscard]] std::vector<const Variant*> variants() const {
    return variants_of(*filter, kernels);
  }
  // Also a user's with other tuning constants. Null if there is none.
  [[nodiscard]] const Variant* variant_named(std::string_view name) const;
  [[nodiscard]] Block block_of(const Variant& any) const;
  [[nodiscard]] Block block() const { return block_of(*variant); }
  [[nodiscard]] Request request() const { return {task, variant, block()}; }
  [[nodiscard]] bool result_is_current() const { return result && result->request() == request(); }
  [[nodiscard]] bool finds_surface() const { return task && task->kind == OutputKind::rows; }
  // The median of the last few, since one frame's time flickers too fast to read.
  [[nodiscard]] double live_microseconds() const;
  // The extra view that the chosen view shows, if any.
  [[nodiscard]] const ExtraView* extra_view() const;
  // What the difference view shows now. Null in other views, and while it is being worked out.
  [[nodiscard]] const Difference* difference() const;

  [[nodiscard]] const Measured& measured(Measurement kind) const;
  // Whether measuring again would measure the same.
  [[nodiscard]] bool is_current(Measurement kind) const;
};

// "input", "output", "split", the filter's own, and "difference".
std::vector<std::string> view_names(const Filter& filter);

// The other filter that finds a surface, if this one does.
const Filter* companion_of(const Filter& filter);

}  // namespace ks
