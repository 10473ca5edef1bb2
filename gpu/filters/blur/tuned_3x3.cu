// blur, tuned for floats and a radius of 1: everything stays in registers.
//
// Problem: with so few taps, the blocks of tuned.cu mostly wait for their tile.
//
// Idea: gpu/device/chunk_stencil.cuh loads a thread's rows, with no barrier.
//
// Limit: memory bandwidth.
#include "gpu/device/chunk_stencil.cuh"
#include "gpu/filters/blur/taps.cuh"

namespace ks::blur {
namespace {

template <class P>
__global__ void __launch_bounds__(chunk_block_threads)
    blur_tuned_3x3(Plane<const float> in, Plane<float> out, float side, float middle) {
  const auto weighted = [&](auto at) {
    return fmaf(side, at(1), fmaf(middle, at(0), fmaf(side, at(-1), 0)));
  };
  const auto output_word = [&](const Stencil<float>& around) {
    return __float_as_uint(rounded<float>(
        weighted([&](int dy) { return weighted([&](int dx) { return around.sample(dx, dy); }); })));
  };
  filter_chunks<P>(in, out, output_word, [](auto&) {});
}

}  // namespace

Launch prepare_3x3(const Job& job, const Gaussian& gaussian) {
  const Block block{warp_size, job.block.width * job.block.height / warp_size};
  return with_patch(*job.device, job.input, block, [&]<class P>(P, const Grid& grid) {
    return bind_kernel(*job.device, blur_tuned_3x3<P>, grid, job.input.as<const float>(),
                       job.output.as<float>(), weight_of(gaussian, 1), weight_of(gaussian, 0));
  });
}

}  // namespace ks::blur
