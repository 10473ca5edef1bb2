#pragma once

#include "gpu/device/device_image.hpp"
#include "gpu/device/launch.cuh"
#include "gpu/filters/minconv/minconv.hpp"

namespace ks::minconv {

template <class Bind>
Launch compose_on_device(const Job& job, Bind bind) {
  const SharedDeviceImage scratch =
      needs_scratch(job) ? on_device(*job.device, job.output) : nullptr;
  return owning(compose(job, scratch ? scratch->view() : View{}, bind), scratch);
}

// Launches kernel(pass, first output, end output) in bands. `threads_per_output` share an output's
// sums, and `blocks_for(count)` is the grid for that many outputs.
template <class T, class BlocksFor>
Launch bind_outputs(const Job& job, void (*kernel)(Pass<T>, int, int), const Pass<T>& pass,
                    int threads_per_output, BlocksFor blocks_for) {
  const double instructions_per_sum =
      (pass.down_columns && threads_per_output > 1 ? 62 : 6) + 2 * arithmetic_cost<T>(*job.device);
  const double instructions =
      instructions_per_sum * std::min(pass.n(), pass.m) + 60.0 * threads_per_output;
  const Device& device = *job.device;
  const int threads = as_line(job.block).width;
  return device.in_bands({pass.outputs(), instructions}, [=, &device](int first, int count) {
    launch(device, kernel, {dim3(blocks_for(count)), dim3(threads)}, pass, first, first + count);
  });
}

// The least of the sums first, first + step, …
template <class T>
__device__ T least_of(const Sums<T>& sums, int first, int step) {
  T best = unbeaten<T>;
#pragma unroll 4
  for (int j = first; j < sums.count; j += step) best = min(best, sums[j]);
  return best;
}

}  // namespace ks::minconv
