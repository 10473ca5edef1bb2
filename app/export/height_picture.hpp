#pragma once

#include <optional>

#include "gpu/core/image.hpp"
#include "gpu/core/spacing.hpp"
#include "gpu/core/text.hpp"
#include "gpu/measure/surface_statistics.hpp"

namespace ks {

// Surfaces (i32, a line per slice) in viridis, from dark violet at the least row to yellow at the
// greatest, with white gaps.
Image height_picture(const Image& rows, const SurfaceStatistics& range, Size size);
// A pixel each, repeated to the true aspect if slices have a spacing.
Image height_picture(const Image& rows, const std::optional<Spacing>& spacing);

}  // namespace ks
