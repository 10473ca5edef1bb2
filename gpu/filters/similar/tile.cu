#include "gpu/filters/similar/plain.cuh"

namespace ks::similar {
namespace {

// `branchless` from a shared tile. That makes the loads cheaper, but they were not what it spent
// its time on.
template <class T, int Channels, int K>
__global__ void __launch_bounds__(512)
    similar_tile(int first_block_row, const T* in, Offset* out, Search s) {
  using Key = KeyFor<T>;
  constexpr Key empty = ~Key{0};
  extern __shared__ uint4 shared_memory[];
  T* tile = reinterpret_cast<T*>(shared_memory);
  const int tile_pitch = (blockDim.x + 2 * s.radius) * Channels,
            tile_height = blockDim.y + 2 * s.radius;
  const int left = blockIdx.x * blockDim.x - s.radius;
  const int top = (first_block_row + blockIdx.y) * blockDim.y - s.radius;
  for (int row = threadIdx.y; row < tile_height; row += blockDim.y) {
    const T* source = in + size_t(min(max(top + row, 0), s.height - 1)) * s.pitch;
    for (int i = threadIdx.x; i < tile_pitch; i += blockDim.x) {
      const int column = min(max(left + i / Channels, 0), s.width - 1);
      tile[row * tile_pitch + i] = source[column * Channels + i % Channels];
    }
  }
  __syncthreads();  // the whole tile is written before any thread reads what others loaded

  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = (first_block_row + blockIdx.y) * blockDim.y + threadIdx.y;
  if (x >= s.width || y >= s.height) return;
  const T* own = tile + (y - top) * tile_pitch + (x - left) * Channels;
  Key best[K];
#pragma unroll
  for (int slot = 0; slot < K; ++slot) best[slot] = empty;
  for (int rank = 0; rank < s.count; ++rank) {
    const Offset offset = s.offsets[rank];
    const int other_x = x + offset.dx, other_y = y + offset.dy;
    const T* other = own + offset.dy * tile_pitch + offset.dx * Channels;
    Wide<T> sum = abs(own[0] - other[0]);
    for (int c = 1; c < Channels; ++c) sum += abs(own[c] - other[c]);
    const bool is_inside = other_x >= 0 && other_x < s.width && other_y >= 0 && other_y < s.height;
    const unsigned difference = is_inside ? std::bit_cast<unsigned>(sum) : no_match;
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

Launch prepare_tile(const Job& job) {
  return with_window(job, [&]<class T, int Channels, int K>(Window<T, Channels, K> window) {
    const int tile_pixels =
        (job.block.width + 2 * window.radius) * (job.block.height + 2 * window.radius);
    return bind_per_pixel(job, similar_tile<T, Channels, K>, window, 8 * K,
                          sizeof(T) * Channels * tile_pixels);
  });
}

}  // namespace ks::similar
