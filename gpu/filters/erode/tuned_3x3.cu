// Limited by memory bandwidth: it takes about as long as a copy.
//
// As in the tuned Sobel, a thread has 16 bytes of several rows in flight at once. Each row is
// picked across once, and three rows of output share the result.
#include "gpu/device/chunk_stencil.cuh"
#include "gpu/filters/erode/word.cuh"

namespace ks::erode {
namespace {

template <class T, class Pick>
__device__ Word<T, Pick> pick_across(const ChunkRow& row, int w) {
  using Samples = Word<T, Pick>;
  constexpr int sample_bits = 8 * sizeof(T);
  return pick(Samples::from(__funnelshift_lc(row.word[w - 1], row.word[w], sample_bits)),
              Samples::from(row.word[w]),
              Samples::from(__funnelshift_rc(row.word[w], row.word[w + 1], sample_bits)));
}

template <class T, class Pick>
__global__ void __launch_bounds__(chunk_block_threads)
    erode_tuned_3x3(Plane<const T> in, Plane<T> out) {
  filter_chunks(in, out, [](const ChunkRow* rows, int w, int /*x*/, int /*y*/) {
    return pick(pick_across<T, Pick>(rows[0], w), pick_across<T, Pick>(rows[1], w),
                pick_across<T, Pick>(rows[2], w))
        .bits();
  });
}

}  // namespace

Launch tuned_3x3_pass(const Pass& pass) {
  return with_types(pass, [&]<class T, class Pick>(T, Pick) {
    return bind_kernel(*pass.device, erode_tuned_3x3<T, Pick>, chunk_grid(pass.in, pass.block),
                       pass.in.as<const T>(), pass.out.as<T>());
  });
}

}  // namespace ks::erode
