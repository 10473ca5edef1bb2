#pragma once

#include "gpu/device/launch.cuh"
#include "gpu/filters/surface/surface.hpp"

// The arguments of the plain kernels. T is the type of a sample, and Wide<T> is int or float.
// `pitch` counts the samples from one row to the next.
namespace ks::surface {

template <class T>
struct Options {
  Wide<T> threshold;
  int first_row;  // a surface can start in first_row … end_row - 1
  int end_row;
  int depth;
};

template <class T>
using PlainKernel = void (*)(const T* in, int* rows, int width, int height, int pitch, Options<T>);

template <class T>
Launch bind_plain(const Job& job, PlainKernel<T> kernel, Grid grid) {
  const auto [in, rows, cut, first_row, end_row, depth] = Search<T>(job);
  return bind_kernel(*job.device, kernel, grid, in.data, rows, in.width, in.height, in.stride,
                     Options<T>{cut, first_row, end_row, depth});
}

// Fills the output with gaps, then runs a thread for each pixel.
template <class T>
Launch reset_then_search(const Job& job, PlainKernel<T> kernel, std::size_t shared_bytes = 0) {
  static_assert(gap == -1);
  const Launch reset = [device = job.device, rows = job.output](Progress&) {
    device->fill(rows.data, 0xff, rows.row_bytes());
  };
  return in_sequence(
      {reset, bind_plain(job, kernel,
                         grid_over(job.input.width, job.input.height, job.block, shared_bytes))});
}

}  // namespace ks::surface
