#include "gpu/filters/similar/plain.cuh"

namespace ks::similar {
namespace {

// `break` branches on every slot. With difference and rank packed into one key, a minimum and a
// maximum per slot do the same, and the warp stays together. Every candidate pays for all slots.
template <class T, int Channels, int K>
__global__ void __launch_bounds__(512)
    similar_branchless(int first_block_row, const T* in, Offset* out, Search s) {
  using Key = KeyFor<T>;
  constexpr Key empty = ~Key{0};
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = (first_block_row + blockIdx.y) * blockDim.y + threadIdx.y;
  if (x >= s.width || y >= s.height) return;

  Wide<T> own[Channels]{};
  for (int c = 0; c < Channels; ++c) own[c] = in[size_t(y) * s.pitch + x * Channels + c];
  Key best[K];
#pragma unroll
  for (int slot = 0; slot < K; ++slot) best[slot] = empty;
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
    // Each slot takes the middle one of the key, itself and the slot before it.
#pragma unroll
    for (int slot = K - 1; slot > 0; --slot) best[slot] = max(best[slot - 1], min(best[slot], key));
    best[0] = min(best[0], key);
  }

  Pack<Offset, K> found;
#pragma unroll
  for (int slot = 0; slot < K; ++slot)
    found.at[slot] = best[slot] == empty ? Offset{0, 0} : s.offsets[best[slot] & no_rank];
  Offset* matches = out + size_t(y) * s.out_pitch + x * s.k;
  if (s.k == K) {
    *reinterpret_cast<Pack<Offset, K>*>(matches) = found;  // 16 bytes to a store
    return;
  }
#pragma unroll
  for (int slot = 0; slot < K; ++slot) {
    if (slot < s.k) matches[slot] = found.at[slot];
  }
}

}  // namespace

Launch prepare_branchless(const Job& job) {
  return with_window(job, [&]<class T, int Channels, int K>(Window<T, Channels, K> window) {
    return bind_per_pixel(job, similar_branchless<T, Channels, K>, window, 8 * K);
  });
}

}  // namespace ks::similar
