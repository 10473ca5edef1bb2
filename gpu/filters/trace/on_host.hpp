#pragma once

#include "gpu/filters/trace/levels.hpp"

// The stages of `cpu-tuned`.
namespace ks::trace {

// Columns that the widest vector of groups covers.
constexpr int widest_strip = 64;
// Columns on each side of the tones, for the groups that repeat outwards.
constexpr int tone_margin = nearby_groups * group_columns;

// Fills `tones` and its margins from the input's rows that are not skipped. `cells` is scratch.
Levels find_tones_on_host(const View& input, Block tile, Plane<u16> cells, Plane<u8> tones,
                          Progress& progress);

}  // namespace ks::trace
