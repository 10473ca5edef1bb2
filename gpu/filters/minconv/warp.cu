#include "gpu/device/warp.cuh"
#include "gpu/filters/minconv/on_device.cuh"

namespace ks::minconv {
namespace {

// `block` spends a barrier on every level of its tree. A warp reduces by shuffles, and needs none.
template <class T>
__global__ void minconv_warp(Pass<T> pass, int first, int end) {
  const int output = first + blockIdx.x * (blockDim.x / warp_size) + threadIdx.x / warp_size;
  if (output >= end) return;
  const int lane = threadIdx.x % warp_size;
  const T best = reduce_by_shuffles<Minimum>(least_of(pass.sums(output), lane, warp_size));
  if (lane == 0) pass.result(output) = best;
}

}  // namespace

Launch prepare_warp(const Job& job) {
  const int warps = as_line(job.block).width / warp_size;
  return compose_on_device(job, [&]<class T>(const Pass<T>& pass) {
    return bind_outputs(job, minconv_warp<T>, pass, warp_size,
                        [warps](int count) { return ceil_div(count, warps); });
  });
}

}  // namespace ks::minconv
