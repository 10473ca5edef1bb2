#pragma once

#include "gpu/core/image.hpp"

// Smaller stand-ins for pictures that no texture can hold.
namespace ks {

// The mean of each square of `factor` pixels a side, so that a thin line fades but stays.
Image reduced_picture(const Image& image, int factor);
// The highest row of each `factor` columns, in the reduced picture's rows.
Image reduced_surface(const Image& rows, int factor);

}  // namespace ks
