#pragma once

#include <bit>

#include "gpu/core/brightness.hpp"
#include "gpu/filters/similar/window.cuh"

// The arguments of the plain kernels. T is the type of a sample, and Wide<T> is int or float. A
// list has K >= k slots, a constant, so that it stays in registers. Differences are compared by
// their bits, which sort as floats do, with every NaN at or after `no_match`.
namespace ks::similar {

struct Search {
  const Offset* offsets;  // nearest first; an offset's place here is its rank
  int count;
  int radius;
  int k;
  int width;
  int height;
  int pitch;      // samples from one row of the image to the next
  int out_pitch;  // and matches, of the output
};

// Wide enough for a difference above the bits of a rank.
template <class T>
using KeyFor = std::conditional_t<std::is_floating_point_v<T>, u64, u32>;

// A thread per pixel, in bands.
template <class T, int Channels, int K>
Launch bind_per_pixel(const Job& job, void (*kernel)(int, const T*, Offset*, Search),
                      const Window<T, Channels, K>& window, int instructions_per_candidate,
                      std::size_t shared_bytes = 0) {
  const auto& [image, matches, offsets, count, radius, k] = window;
  return bind_kernel_in_bands(
      *job.device, 1.0 * count * instructions_per_candidate, kernel,
      grid_over(image.width, image.height, job.block, shared_bytes), image.data, matches.data,
      Search{offsets, count, radius, k, image.width, image.height, image.stride, matches.stride});
}

}  // namespace ks::similar
