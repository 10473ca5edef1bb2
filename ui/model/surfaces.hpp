#pragma once

#include "gpu/core/filter.hpp"
#include "gpu/measure/surface_statistics.hpp"

namespace ks {

// A surface that is drawn beside the result.
struct OtherSurface {
  std::string name;
  SharedImage rows;  // null if there is none
};

// The surfaces of a whole stack, by the card or the CPU: the simulator would take minutes.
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

// The surfaces other than the live result.
struct Surfaces {
  SharedImage labels;      // f32, this slice's line of the labelled surface
  OtherSurface truth;      // the same, rounded
  OtherSurface companion;  // by the other filter that finds surfaces
  std::shared_ptr<const HeightMap> height_map;
};

}  // namespace ks
