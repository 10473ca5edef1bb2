// erode, tuned for 3×3: 16-byte loads from six rows at once, and whole words to an instruction.
//
// Problem: a thread of the rings loads one sample, and then waits at two barriers for each row. Too
// few bytes are in flight to fill the memory bus.
//
// Idea: a thread computes 16 bytes of each of 4 rows, which gpu/device/chunk_stencil.cuh loads and
// stores (its diagram shows a warp). A rectangle's minimum is separable: first across each row,
// then down. Across, a word is compared with itself moved by a sample each way:
//
//   left neighbours    -1  0  1  2
//   the word            0  1  2  3      the minimum of each column is a result
//   right neighbours    1  2  3  4
//
// Limit: memory bandwidth; the kernel takes about as long as a copy.
#include "gpu/device/chunk_stencil.cuh"
#include "gpu/filters/erode/word.cuh"

namespace ks::erode {
namespace {

// Three rows of output share each row's result.
template <class Pick, class T>
__device__ Word<T, Pick> pick_across_row(const Stencil<T>& around, int dy) {
  using Samples = Word<T, Pick>;
  const u32 word = around.word(0, dy);
  return pick(Samples::from(left_neighbours<T>(around.word(-1, dy), word)), Samples::from(word),
              Samples::from(right_neighbours<T>(word, around.word(1, dy))));
}

template <class T, class Pick, class P>
__global__ void __launch_bounds__(chunk_block_threads)
    erode_tuned_3x3(Plane<const T> in, Plane<T> out) {
  const auto output_word = [](const Stencil<T>& around) {
    return pick(pick_across_row<Pick>(around, -1), pick_across_row<Pick>(around, 0),
                pick_across_row<Pick>(around, 1))
        .bits();
  };
  filter_chunks<P>(in, out, output_word, [](auto&) {});
}

}  // namespace

Launch tuned_3x3_pass(const Pass& pass) {
  return with_types(pass, [&]<class T, class Pick>(T, Pick) {
    return with_patch(*pass.device, pass.in, pass.block, [&]<class P>(P, const Grid& grid) {
      return bind_kernel(*pass.device, erode_tuned_3x3<T, Pick, P>, grid, pass.in.as<const T>(),
                         pass.out.as<T>());
    });
  });
}

}  // namespace ks::erode
