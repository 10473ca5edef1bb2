#pragma once

#include <bit>
#include <cmath>
#include <vector>

#include "gpu/core/job.hpp"

// similar: for each pixel, the first k offsets (dx, dy) within the radius and the image, other than
// (0, 0), in the order (difference, dx² + dy², dy, dx). A NaN difference is no candidate. Slots
// that are left over hold (0, 0).
namespace ks::similar {

constexpr int most_matches = 16;

struct Params {
  int radius;
  int k;

  explicit Params(const Settings& settings)
      : radius(settings.integer("radius")), k(settings.integer("k")) {}
};

struct alignas(2) Offset {
  i8 dx, dy;
};

// In the order (dx² + dy², dy, dx). An offset's place here is its rank: visiting them in this order
// leaves only the differences to compare. There are always a multiple of 8.
std::vector<Offset> offsets_nearest_first(int radius);

// Differences are compared as unsigned integers. A float's bits sort as it does, with every NaN at
// or after this value, which also marks an empty slot.
constexpr u32 no_match = 0x7f800001;

template <class T, int Channels>
KS_HOST_DEVICE u32 difference(const T* a, const T* b) {
  if constexpr (std::is_floating_point_v<T>) {
    float sum = fabsf(a[0] - b[0]);
    for (int c = 1; c < Channels; ++c) sum += fabsf(a[c] - b[c]);
#ifdef __CUDA_ARCH__
    return __float_as_uint(sum);
#else
    return std::bit_cast<u32>(sum);
#endif
  } else {
    u32 sum = 0;
    for (int c = 0; c < Channels; ++c) sum += static_cast<u32>(abs(a[c] - b[c]));
    return sum;
  }
}

// Calls `function` with a zero of the sample type and the number of channels, as a constant.
template <class Function>
auto with_pixel_format(const Layout& image, Function function) {
  return with_pixel_type(image.type, [&](auto zero) {
    if (image.channels == 3) return function(zero, std::integral_constant<int, 3>{});
    return function(zero, std::integral_constant<int, 1>{});
  });
}

Prepare prepare_reference, prepare_cpu, prepare_cpu_overwrite, prepare_tuned_bytes;

}  // namespace ks::similar
