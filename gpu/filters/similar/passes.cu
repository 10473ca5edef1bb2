#include "gpu/filters/similar/plain.cuh"

namespace ks::similar {
namespace {

// `break` diverges over its list. Here there is no list: each pass over the window finds the least
// key after the one before. Nothing diverges, and everything is read k times.
template <class T, int Channels>
__global__ void __launch_bounds__(512)
    similar_passes(int first_block_row, const T* in, Offset* out, Search s) {
  using Key = KeyFor<T>;
  constexpr Key empty = ~Key{0};
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = (first_block_row + blockIdx.y) * blockDim.y + threadIdx.y;
  if (x >= s.width || y >= s.height) return;

  Wide<T> own[Channels]{};
  for (int c = 0; c < Channels; ++c) own[c] = in[size_t(y) * s.pitch + x * Channels + c];
  Offset* matches = out + size_t(y) * s.out_pitch + x * s.k;
  Key previous = 0;
  for (int slot = 0; slot < s.k; ++slot) {
    Key best = empty;
    for (int rank = 0; rank < s.count; ++rank) {
      const Offset offset = s.offsets[rank];
      const int other_x = x + offset.dx, other_y = y + offset.dy;
      unsigned difference = no_match;
      if (other_x >= 0 && other_x < s.width && other_y >= 0 && other_y < s.height) {
        const T* other = in + size_t(other_y) * s.pitch + other_x * Channels;
        Wide<T> sum = abs(own[0] - other[0]);
        for (int c = 1; c < Channels; ++c) sum += abs(own[c] - other[c]);
        difference = std::bit_cast<unsigned>(sum);
      }
      const Key key = difference < no_match ? Key{difference} << rank_bits | rank : empty;
      if (slot == 0 || key > previous) best = min(best, key);
    }
    matches[slot] = best == empty ? Offset{0, 0} : s.offsets[best & no_rank];
    previous = best;
  }
}

}  // namespace

Launch prepare_passes(const Job& job) {
  return with_window(job, [&]<class T, int Channels, int K>(Window<T, Channels, K> window) {
    return bind_per_pixel(job, similar_passes<T, Channels>, window, 16 * window.k * Channels);
  });
}

}  // namespace ks::similar
