#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/commands/source_flags.hpp"
#include "app/io/screenshot_file.hpp"
#include "app/kernels/kernel_shelf.hpp"
#include "gpu/measure/comparison.hpp"
#include "gpu/measure/race.hpp"

namespace ks {

// The command line as typed. Each command reads the part that it has flags for.
struct Options {
  std::vector<std::string> inputs;
  SourceOptions source;
  std::string filter;
  std::vector<std::string> assignments;  // KEY=VALUE
  std::vector<std::string> variants;
  std::string block;
  std::string device = "auto";
  std::vector<std::string> kernels;
  std::vector<std::string> tunings;  // NAME=VALUE
  double time_limit_seconds = default_time_limit_seconds;
  std::string program = "/proc/self/exe";  // that users' kernels run in
  int card_index = 0;                      // of that process
  std::string output;
  ApplyOptions apply;

  std::string cache;
  double budget_seconds = default_budget_seconds;
  bool sweep = false;
  std::string axis;
  std::string baseline;
  bool facts = false;
  std::string json;
  std::string csv;
  std::string markdown;
  double tolerance_percent = 100 * default_tolerance;
  bool fail_if_slower = false;
  bool list_as_json = false;

  bool is_interactive = false;
  bool no_interop = false;
  std::string size;
  std::string view;
  std::string cursor;
  double zoom = 0;
  std::string against;
  std::string tab;
  bool shows_both = false;
  bool race = false;
  int frames = 0;
  bool is_plain = false;
  bool no_record = false;
  std::string example;
  std::string figure;
  std::string ground = "light";
  std::optional<std::string> caption;

  [[nodiscard]] Cache cache_wanted() const { return cache == "warm" ? Cache::warm : Cache::cold; }
};

// The options that choose what runs, checked and looked up. Throws UsageError for a wrong one.
struct Choices {
  // Without a filter's name it is the first kernel's, or minconv for series, else surface.
  explicit Choices(const Options& options);

  // The one named, the user's first kernel, or the fastest that this machine has.
  [[nodiscard]] const Variant& variant() const;
  // Throws UsageError if --block does not suit the variant.
  [[nodiscard]] Block block_for(const Variant& variant) const;

  const Filter* filter = nullptr;
  Settings settings;
  std::vector<const Variant*> variants;  // those named
  std::optional<Block> block;
  std::vector<std::string> inputs;  // those named, or the filter's example
  std::shared_ptr<const Source> source;
  std::string recording_name;  // a saved race among the window's inputs
  Races recording;
  std::optional<Screenshot> screenshot;  // likewise, with the flags laid over its record
  bool lacks_input = false;              // of that, so the source is the filter's example
  Machine machine;
  std::unique_ptr<KernelShelf> shelf;  // the window goes on changing it

 private:
  void open_screenshot(const Options& options);
  void lay_flags_over(Setup& setup, const Options& options) const;
  void load_kernels(const std::vector<std::string>& paths, const Options& options);
  void choose_filter(const Options& options);
};

// The defaults, changed by each KEY=VALUE.
Settings settings_from(const Filter& filter, const std::vector<std::string>& assignments);

KernelProcess::Setup process_setup(const Options& options);

// The card that --device asks for. Under auto it is opened only if `wants_card`.
Machine machine_for(const std::string& device, bool wants_card);

}  // namespace ks
