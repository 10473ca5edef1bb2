#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/sources/source.hpp"
#include "gpu/measure/surface_statistics.hpp"
#include "gpu/measure/venue.hpp"

namespace ks {

// Filtering every slice and saving the result: what `apply` and the window's export both do.
struct ExportJob {
  std::shared_ptr<const Source> source;  // its options give the spacing and the truth
  const Filter* filter = nullptr;
  Settings settings;
  const Variant* variant = nullptr;
  Block block;
  Path output;   // the exact data, in the format of its extension; may be empty beside a picture
  Path picture;  // a PNG of the height map, or empty
  bool scores_truth = true;
  std::string view;                  // if there is one, `output` is a PNG of what it shows
  const Variant* against = nullptr;  // what the view "difference" compares with
  Venue venue;
  std::function<void(const std::string&)> on_printed;  // by a simulated kernel
};

struct ExportReport {
  std::vector<std::string> notes;       // with the simulator's findings last
  std::optional<SurfaceErrors> errors;  // if there is a truth
};

// Safe on any thread. What can be refused is refused before the work, and an exception, Cancelled
// too, leaves no file half written.
ExportReport run_export(const ExportJob& job, const Machine& machine, Progress& progress);

// A few lines, with µm beside rows if there is a spacing.
std::string errors_text(const SurfaceErrors& errors, const std::optional<Spacing>& spacing);

}  // namespace ks
