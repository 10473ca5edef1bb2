#include "gpu/filters/minconv/on_device.cuh"

namespace ks::minconv {
namespace {

// `thread` leaves the card empty when there are few outputs. Here a whole block shares each one and
// reduces it in shared memory. There are only as many blocks as fit, and each takes several
// outputs.
//
// BadStride is the pitfall: the step of the usual loop with a thread per item, copied into a loop
// with a block per item. It leaps over nearly all the outputs.
template <class T, bool BadStride>
__global__ void minconv_block(Pass<T> pass, int first, int end) {
  __shared__ T least[1024];
  const int stride = BadStride ? gridDim.x * blockDim.x : gridDim.x;
  for (int output = first + blockIdx.x; output < end; output += stride) {
    T& own = least[threadIdx.x];
    own = least_of(pass.sums(output), threadIdx.x, blockDim.x);
    for (int count = blockDim.x; count > 1;) {
      const int half = (count + 1) / 2;
      __syncthreads();  // the upper half's results of the round before are written
      if (threadIdx.x + half < count) own = min(own, least[threadIdx.x + half]);
      count = half;
    }
    if (threadIdx.x == 0) pass.result(output) = own;
    __syncthreads();  // the last round has read what the next output overwrites
  }
}

template <bool BadStride>
Launch prepare_blocks(const Job& job) {
  const int threads = as_line(job.block).width;
  return compose_on_device(job, [&]<class T>(const Pass<T>& pass) {
    const auto kernel = minconv_block<T, BadStride>;
    const int fitting = job.device->resident_blocks(handle_of(kernel), threads);
    return bind_outputs(job, kernel, pass, threads,
                        [fitting](int count) { return std::min(count, fitting); });
  });
}

}  // namespace

Launch prepare_block(const Job& job) {
  return prepare_blocks<false>(job);
}

Launch prepare_block_bad_stride(const Job& job) {
  return prepare_blocks<true>(job);
}

}  // namespace ks::minconv
