#pragma once

#include <optional>
#include <string_view>

#include "gpu/core/spacing.hpp"

// The spacings that files give.
namespace ks {

// How many µm a unit such as "mm" or "micron" has; 0 if it is no unit of length.
double micrometres_in(std::string_view unit);

// From steps in µm, rounded to the digits of an f32. A step that is no sensible length is unknown,
// and without those of columns and rows there is no spacing.
std::optional<Spacing> spacing_of(double column, double row, double slice);

}  // namespace ks
