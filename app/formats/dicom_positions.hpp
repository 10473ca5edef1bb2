#pragma once

#include <array>
#include <optional>
#include <vector>

// What the positions of DICOM slices say. All lengths are in mm.
namespace ks {

using SlicePosition = std::array<double, 3>;

struct SliceSteps {
  double usual = 0;
  bool are_even = true;
};

// Nothing unless there are several, and each lies beyond the one before on a straight line.
std::optional<SliceSteps> steps_between(const std::vector<SlicePosition>& positions);
// The coordinate in which they differ most.
std::size_t widest_coordinate(const std::vector<SlicePosition>& positions);

constexpr const char* uneven_steps_note =
    "its slices are not evenly spaced, so some may be missing";

}  // namespace ks
