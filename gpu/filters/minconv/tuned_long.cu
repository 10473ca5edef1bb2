// minconv, tuned for long series: skip the sums that cannot win, and do the rest from registers.
//
// Problem: `thread` and `warp` compute all n × m sums, and load two values for each.
//
// Idea: both series are cut into tiles, and three kernels run. The first two are in seeds.cuh.
// 1. The least value of each tile is found.
// 2. Each output starts as the least of the sums that use those values. That is a true sum, and
//    usually close to the answer.
// 3. Branch and bound: a warp takes one tile of a and one tile of outputs, which between them reach
//    two tiles of b. A value of a can matter only if, added to the least b in reach, it beats the
//    worst of those outputs. Rounding never reverses an order, so dropping the others is exact.
//    If few values are left, they are tried one by one. Otherwise the whole tile goes through
//    register_tile.cuh. Warps with the same outputs meet by atomics.
//
//   a        |      | tile |      |             blockIdx.y chooses the tile of a,
//   b        |      | tile | tile |      |      and the warp's place along x those of b
//   outputs  |      |      |      | tile |      |      |
//
// Limit: instruction issue. Where nothing can be pruned, two sums take three instructions, or four
// if they may differ in sign. A sum that is tried alone takes a load as well.
#include "gpu/filters/minconv/register_tile.cuh"
#include "gpu/filters/minconv/seeds.cuh"

namespace ks::minconv {
namespace {

// atomicMin, which floats lack. The bits of floats that are not negative sort as signed integers
// do, and above every negative float. Among negative floats the least has the greatest bits as an
// unsigned integer, and those are greater than the bits of any other float.
template <class T>
__device__ void atomic_lower(T* output, T value) {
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

// One warp's work: the sums of a tile of a that fall on a tile of outputs. A lane's best[r] belongs
// to output r * 32 + lane of the tile, so that the warp's accesses to the outputs are coalesced.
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
  __device__ bool is_full() const { return is_inside_b() && a_start + length <= series.n; }

  // An output's value so far. Other warps lower it meanwhile, by atomics, so __ldcg reads it from
  // the L2 cache, where those happen. An old value is still a true sum: it only prunes less.
  __device__ T known(int r) const {
    return __ldcg(series.c + min(output(r), series.outputs() - 1));
  }

  __device__ T worst_known() const {
    T worst = known(0);
#pragma unroll
    for (int r = 1; r < run; ++r) worst = max(worst, known(r));
    return warp_reduce<Maximum>(worst);
  }

  // Copies the tile of a into shared memory, and counts its values that `can_win`.
  template <class CanWin>
  __device__ int load_a(CanWin can_win) const {
    int count = 0;
#pragma unroll
    for (int r = 0; r < run; ++r) {
      const int j = a_start + r * warp_size + lane;
      const T value = j < series.n ? __ldg(series.a + j) : unbeaten<T>;
      operands.a[r * warp_size + lane] = value;
      count += __popc(__ballot_sync(all_lanes, j < series.n && can_win(value)));
    }
    __syncwarp();  // all of a is written before lanes read each other's values
    return count;
  }

  // Tries the values of a that `can_win`, one after the other. A ballot finds them 32 at a time.
  template <bool InsideB, class CanWin>
  __device__ void try_each(CanWin can_win, T (&best)[run]) const {
    for (int first = 0; first < length; first += warp_size) {
      const bool wanted = a_start + first + lane < series.n && can_win(operands.a[first + lane]);
      for (u32 lanes = __ballot_sync(all_lanes, wanted); lanes != 0;
           lanes = without_lowest_bit(lanes)) {
        const int j = first + __ffs(lanes) - 1;
        const T value = operands.a[j];
        const int k = b_start + length + lane - j;
#pragma unroll
        for (int r = 0; r < run; ++r) {
          const int i = k + r * warp_size;
          if (InsideB || is_index(i, series.m))
            best[r] = lesser(best[r], value + __ldg(series.b + i));
        }
      }
    }
  }

  // Tries every value of a. No sum is less than `least_sum`, and only those below `worst` matter,
  // which may tell the sign of the sums and so allow a cheaper minimum.
  __device__ void try_all(T least_sum, T worst, T (&best)[run]) const {
#pragma unroll 10
    for (int k = lane; k < 2 * length; k += warp_size) {
      operands.b[k] = is_index(b_start + k, series.m) ? __ldg(series.b + b_start + k) : unbeaten<T>;
    }
    __syncwarp();  // all of b is written before lanes read each other's values
    if constexpr (std::is_same_v<T, float>) {
      if (least_sum >= 0) {
        least_of_tile<LeastIfNoneNegative>(operands, lane, best);
      } else if (worst < 0) {
        least_of_tile<LeastIfNegative>(operands, lane, best);
      } else {
        least_of_tile<LeastOfAny>(operands, lane, best);
      }
    } else {
      least_of_tile<LeastOfAny>(operands, lane, best);
    }
    interleave_runs(best);
  }

  // least_of_tile gives each lane a run of neighbouring outputs. This transposes them into the
  // order of `best`, through the shared memory that held a.
  __device__ void interleave_runs(T (&best)[run]) const {
    __syncwarp();  // every lane has finished reading a before it is overwritten
#pragma unroll
    for (int r = 0; r < run; ++r) operands.a[lane * run + r] = best[r];
    __syncwarp();  // all results are written before other lanes read them
#pragma unroll
    for (int r = 0; r < run; ++r) best[r] = operands.a[r * warp_size + lane];
  }

  // An atomic costs more than a load, so the outputs are read again, and only those that would
  // change get one. All the loads start before the first atomic.
  __device__ void lower_outputs(const T (&best)[run], T worst) const {
    T current[run];
#pragma unroll
    for (int r = 0; r < run; ++r) current[r] = best[r] < worst ? known(r) : best[r];
#pragma unroll
    for (int r = 0; r < run; ++r) {
      if (best[r] < current[r] && output(r) < series.outputs())
        atomic_lower(series.c + output(r), best[r]);
    }
  }
};

// Tiles of a take turns from both ends inwards. The outer outputs have few sums and prune least, so
// their slow warps should start first.
__device__ int tile_of_turn(int turn, int tile_count) {
  return turn % 2 == 0 ? turn / 2 : tile_count - 1 - turn / 2;
}

template <class T>
__global__ void __launch_bounds__(128, 5) minconv_tuned_long(int first_turn, Tiles<T> tiles) {
  const int a_tile = tile_of_turn(first_turn + blockIdx.y, tiles.a_count);
  const int b_tile = grid_x() / warp_size;  // the second of the two
  if (b_tile > tiles.b_count) return;
  const TilePair<T> pair{tiles.series, dynamic_shared<TileOperands<T>>()[threadIdx.x / warp_size],
                         static_cast<int>(threadIdx.x % warp_size), a_tile * tile_length<T>,
                         (b_tile - 1) * tile_length<T>};

  const T worst = pair.worst_known();
  const T least_b =
      min(tiles.of_b[max(b_tile - 1, 0)].value, tiles.of_b[min(b_tile, tiles.b_count - 1)].value);
  const auto can_win = [&](T value) { return value + least_b < worst; };
  const T least_a = tiles.of_a[a_tile].value;
  if (!can_win(least_a)) return;  // the whole warp leaves
  const int candidates = pair.load_a(can_win);

  // One by one each sum costs a load, which pays for up to a fifth of a tile. And a tile that is
  // not full has to be filled up with infinity, which integers lack.
  T best[run_length<T>];
  if (candidates > tile_length<T> / 5 && (pair.is_full() || std::is_floating_point_v<T>)) {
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
  pair.lower_outputs(best, worst);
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
