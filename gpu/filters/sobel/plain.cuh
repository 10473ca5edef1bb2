#pragma once

#include "gpu/device/launch.cuh"
#include "gpu/filters/sobel/sobel.hpp"

// The arguments of the plain kernels. T is the type of a sample, Wide<T> is int or float, and
// full_scale<T> is white. `pitch` counts the samples from one row to the next.
namespace ks::sobel {

template <class T>
struct Options {
  Wide<T> threshold;
  bool l2;
  bool zero_border;
  bool invert;
};

// For kernel(in, out, width, height, pitch, options, more…).
template <class T, class Kernel, class... More>
Launch bind_plain(const Job& job, Kernel kernel, Grid grid, More... more) {
  const auto [in, out, params, cut] = Edges<T>(job);
  return bind_kernel(*job.device, kernel, grid, in.data, out.data, in.width, in.height, in.stride,
                     Options<T>{cut, params.l2, params.zero_border, params.invert}, more...);
}

}  // namespace ks::sobel
