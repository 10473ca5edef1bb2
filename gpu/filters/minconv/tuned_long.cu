// Limited by instruction issue: three instructions for two sums where nothing can be pruned, and a
// load as well for each sum that is tried alone.
//
// Both series are cut into tiles, and three kernels run:
// 1. The least value of each tile is found.
// 2. Each output starts as the least of the sums that use those values: a true sum, and usually
//    close to the answer.
// 3. A warp takes one tile of a and one of outputs. A value of a can matter only if, added to the
//    least b in reach, it beats the worst of those outputs. Rounding never reverses an order, so
//    dropping the others is exact. If few are left they are tried one by one; otherwise the whole
//    tile goes through register_tile.cuh, or fixed_point.cuh if its sums have both signs.
#include "gpu/filters/minconv/fixed_point.cuh"
#include "gpu/filters/minconv/seeds.cuh"

namespace ks::minconv {
namespace {

template <class T>
__device__ T warp_max(T value) {
#pragma unroll
  for (int apart = warp_size / 2; apart > 0; apart /= 2)
    value = max(value, __shfl_xor_sync(all_lanes, value, apart));
  return value;
}

// Floats have no atomic minimum, but their bits sort as register_tile.cuh describes.
template <class T>
__device__ void lower_to(T* output, T value) {
  if constexpr (std::is_integral_v<T>) {
    atomicMin(output, value);
  } else {
    using Signed = std::conditional_t<sizeof(T) == 4, int, long long>;
    using Unsigned = std::make_unsigned_t<Signed>;
    Signed bits;
    memcpy(&bits, &value, sizeof bits);
    if (bits < 0) {
      atomicMax(reinterpret_cast<Unsigned*>(output), static_cast<Unsigned>(bits));
    } else {
      atomicMin(reinterpret_cast<Signed*>(output), bits);
    }
  }
}

// One warp's work. In `best`, entry r of a lane is entry r * 32 + lane of the tile.
template <class T>
struct TilePair {
  static constexpr int run = run_length<T>;
  static constexpr int length = tile_length<T>;

  const Series<T>& series;
  TileOperands<T>& operands;
  int lane;
  int a_start;
  int b_start;  // of the two tiles of b in reach; the first may lie before b, the second after it

  __device__ int output(int r) const { return a_start + b_start + length + r * warp_size + lane; }
  __device__ bool is_inside_b() const { return b_start >= 0 && b_start + 2 * length <= series.m; }

  // Tries the values of a that `is_wanted` accepts, one after the other.
  template <bool InsideB, class IsWanted>
  __device__ void try_each(IsWanted is_wanted, T (&best)[run]) const {
    for (int first = 0; first < length; first += warp_size) {
      const bool wanted = a_start + first + lane < series.n && is_wanted(operands.a[first + lane]);
      for (u32 lanes = __ballot_sync(all_lanes, wanted); lanes != 0; lanes &= lanes - 1) {
        const int j = first + __ffs(lanes) - 1;
        const T value = operands.a[j];
        const int k = b_start + length + lane - j;
#pragma unroll
        for (int r = 0; r < run; ++r) {
          best[r] = InsideB ? min(best[r], value + __ldg(series.b + k + r * warp_size))
                            : improved(best[r], value, series.b, k + r * warp_size, series.m);
        }
      }
    }
  }

  __device__ void try_all(T least_sum, T worst, T (&best)[run]) const {
#pragma unroll 10
    for (int k = lane; k < 2 * length; k += warp_size) {
      operands.b[k] = is_index(b_start + k, series.m) ? __ldg(series.b + b_start + k) : unbeaten<T>;
    }
    __syncwarp();  // the operands are written
    if constexpr (std::is_same_v<T, float>) {
      if (least_sum >= 0) {
        least_of_tile<LeastIfNoneNegative>(operands, lane, best);
      } else if (worst < 0) {
        least_of_tile<LeastIfNegative>(operands, lane, best);
      } else {
        least_of_either_sign(operands, lane, best);
      }
    } else {
      least_of_tile<LeastOfAny>(operands, lane, best);
    }
    // From a run per lane back to the order in which memory is read and written.
    __syncwarp();  // every lane is done with the operands
#pragma unroll
    for (int r = 0; r < run; ++r) operands.a[lane * run + r] = best[r];
    __syncwarp();  // the results are written
#pragma unroll
    for (int r = 0; r < run; ++r) best[r] = operands.a[r * warp_size + lane];
  }
};

template <class T>
__global__ void __launch_bounds__(128, 5) minconv_tuned_long(int first_turn, Tiles<T> tiles) {
  constexpr int run = run_length<T>;
  const Series<T>& series = tiles.series;
  // From both ends inwards. The outer outputs have few sums and prune least, so they start first.
  const int turn = first_turn + blockIdx.y;
  const int a_tile = turn % 2 == 0 ? turn / 2 : tiles.a_count - 1 - turn / 2;
  const int b_tile = grid_x() / warp_size;  // the second of the two
  if (b_tile > tiles.b_count) return;
  const TilePair<T> pair{series, dynamic_shared<TileOperands<T>>()[threadIdx.x / warp_size],
                         static_cast<int>(threadIdx.x % warp_size), a_tile * tile_length<T>,
                         (b_tile - 1) * tile_length<T>};

  // Other warps lower these outputs meanwhile. An old value only prunes less.
  const auto known = [&](int r) {
    return __ldcg(series.c + min(pair.output(r), series.outputs() - 1));
  };
  T worst = known(0);
#pragma unroll
  for (int r = 1; r < run; ++r) worst = max(worst, known(r));
  worst = warp_max(worst);
  const T least_b =
      min(tiles.of_b[max(b_tile - 1, 0)].value, tiles.of_b[min(b_tile, tiles.b_count - 1)].value);
  const auto can_win = [&](T value) { return value + least_b < worst; };
  const T least_a = tiles.of_a[a_tile].value;
  if (!can_win(least_a)) return;

  int wanted = 0;
#pragma unroll
  for (int r = 0; r < run; ++r) {
    const int j = pair.a_start + r * warp_size + pair.lane;
    const T value = j < series.n ? __ldg(series.a + j) : unbeaten<T>;
    pair.operands.a[r * warp_size + pair.lane] = value;
    wanted += __popc(__ballot_sync(all_lanes, j < series.n && can_win(value)));
  }
  __syncwarp();  // a is written

  T best[run];
  // One by one, each sum costs a load. Integers have no infinity to fill a tile up with.
  const bool is_full = pair.is_inside_b() && pair.a_start + tile_length<T> <= series.n;
  if (wanted > tile_length<T> / 5 && (is_full || std::is_floating_point_v<T>)) {
    pair.try_all(least_a + least_b, worst, best);
  } else {
#pragma unroll
    for (T& value : best) value = unbeaten<T>;
    if (pair.is_inside_b()) {
      pair.template try_each<true>(can_win, best);
    } else {
      pair.template try_each<false>(can_win, best);
    }
  }
  T current[run];
#pragma unroll
  for (int r = 0; r < run; ++r) current[r] = best[r] < worst ? known(r) : best[r];
#pragma unroll
  for (int r = 0; r < run; ++r) {
    if (best[r] < current[r] && pair.output(r) < series.outputs())
      lower_to(series.c + pair.output(r), best[r]);
  }
}

}  // namespace

Launch prepare_tuned_long(const Job& job) {
  return with_series_type(job.output.type, [&]<class T>(T) {
    const Device& device = *job.device;
    const Series<T> series(job);
    const int a_count = ceil_div(series.n, tile_length<T>);
    const int b_count = ceil_div(series.m, tile_length<T>);
    const SharedDeviceImage least =
        on_device(device, Layout{job.output.type, a_count + b_count, 1, 2});
    TileLeast<T>* of_a = least->view().as<TileLeast<T>>().data;
    const Tiles<T> tiles{series, of_a, of_a + a_count, a_count, b_count};

    const Launch find_least =
        bind_kernel(device, minconv_find_least<T>, {dim3(a_count + b_count), warp_size}, tiles);
    const Launch seed = device.in_bands(
        {series.outputs(), (16 + 4 * arithmetic_cost<T>(device)) * a_count},
        [=, &device](int first, int count) {
          launch(device, minconv_seed<T>,
                 {dim3(ceil_div(count, seeded_per_block)), dim3(warp_size, seeding_warps)}, first,
                 first + count, tiles);
        });
    const Block line = as_line(job.block);
    const Grid grid = grid_over((b_count + 1) * warp_size, a_count, line,
                                line.width / warp_size * sizeof(TileOperands<T>));
    const double instructions = (sizeof(T) == 8 ? 4 + 2 * arithmetic_cost<T>(device) : 1.5) *
                                tile_length<T> * run_length<T>;
    const Launch search =
        bind_kernel_in_bands(device, instructions, minconv_tuned_long<T>, grid, tiles);
    return owning(in_sequence({find_least, seed, search}), least);
  });
}

}  // namespace ks::minconv
