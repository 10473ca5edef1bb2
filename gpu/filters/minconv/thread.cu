#include "gpu/filters/minconv/on_device.cuh"

namespace ks::minconv {
namespace {

// The definition with a thread per output: two loads for every sum, and for short series far too
// few threads.
template <class T>
__global__ void minconv_thread(Pass<T> pass, int first, int end) {
  const int output = first + grid_x();
  if (output < end) pass.result(output) = least_of(pass.sums(output), 0, 1);
}

}  // namespace

Launch prepare_thread(const Job& job) {
  const int threads = as_line(job.block).width;
  return compose_on_device(job, [&]<class T>(const Pass<T>& pass) {
    return bind_outputs(job, minconv_thread<T>, pass, 1,
                        [threads](int count) { return ceil_div(count, threads); });
  });
}

}  // namespace ks::minconv
