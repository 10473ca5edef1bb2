// blur, tuned for 8-bit samples and a radius of up to 3: everything stays in registers.
//
// Problem: with so few taps, the blocks of tuned.cu spend as long waiting for their tile as
// computing, and they all wait at the same time.
//
// Idea: a thread walks down four columns, and keeps the sums across of its last seven rows in a
// ring. While it works on seven rows, the loads of the next seven are under way. There is no
// shared memory and no barrier.
//
// Limit: instruction issue, and the multiply-add pipe, which also takes the products of bytes.
#include "gpu/device/chunk_stencil.cuh"
#include "gpu/filters/blur/taps.cuh"

namespace ks::blur {
namespace {

constexpr int ring_rows = 2 * narrow_radius + 1;

struct NarrowWeights {
  // __dp2a multiplies two bytes by two 16-bit weights. Pair i has those of taps i - 1 and i.
  u32 pairs[ring_rows + 1];
  float down[ring_rows];
};

// A thread's word of one row, between those to its left and right.
using ThreeWords = std::array<u32, 3>;

class NarrowColumn {
 public:
  __device__ NarrowColumn(Plane<const u8> in, int x)
      : in_(in),
        x_(x),
        edges_{x == 0 ? first_sample_everywhere<u8> : keep_word,
               repeat_from<u8>(min(in.width - x, quad)),
               repeat_from<u8>(__vimin_s32_relu(in.width - x - quad, quad))} {}

  // Starts the loads of the rows from `top` down, and does not wait for them.
  template <int Rows>
  __device__ std::array<ThreeWords, Rows> load(int top) const {
    std::array<ThreeWords, Rows> rows;
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const u32* own = words_at(in_, x_, __vimin_s32_relu(top + r, in_.height - 1));
      rows[r] = {x_ > 0 ? __ldg(own - 1) : 0, __ldg(own),
                 x_ + quad < in_.width ? __ldg(own + 1) : 0};
    }
    return rows;
  }

  __device__ Quad sums_across(const NarrowWeights& weights, const ThreeWords& loaded) const {
    const u32 own = __byte_perm(loaded[0], loaded[1], edges_[1]);
    const ThreeWords words{__byte_perm(loaded[1], loaded[0], edges_[0]), own,
                           __byte_perm(own, loaded[2], edges_[2])};
    Quad sums;
#pragma unroll
    for (int c = 0; c < quad; ++c) {
      u32 sum = 0;
#pragma unroll
      for (int pair = 0; pair <= ring_rows; ++pair) {
        const int byte = quad + c - narrow_radius - 1 + pair;
        if (byte % 4 == 0) sum = __dp2a_lo(weights.pairs[pair], words[byte / 4], sum);
        if (byte % 4 == 2) sum = __dp2a_hi(weights.pairs[pair], words[byte / 4], sum);
      }
      sums.at[c] = __uint_as_float(sum);
    }
    return sums;
  }

 private:
  Plane<const u8> in_;
  int x_;
  ThreeWords edges_;  // selectors for __byte_perm, which repeat the image's edge pixels outwards
};

// `own_rows` is a whole number of rounds of the ring.
__global__ void __launch_bounds__(chunk_block_threads)
    blur_tuned_narrow(Plane<const u8> in, Plane<u8> out, int own_rows, NarrowWeights weights) {
  const int x = grid_x() * quad;
  const int top = grid_y() * own_rows;
  if (!in.contains(x, top)) return;
  const NarrowColumn column(in, x);
  const auto above = column.load<ring_rows - 1>(top - narrow_radius);
  auto next = column.load<ring_rows>(top + narrow_radius);
  Quad ring[ring_rows];  // its indices are constants once a round is unrolled
#pragma unroll
  for (int r = 1; r < ring_rows; ++r) ring[r] = column.sums_across(weights, above[r - 1]);

  const int end = min(top + own_rows, in.height);
#pragma unroll 1
  for (int y = top; y < end; y += ring_rows) {
    const auto rows = next;
    if (y + ring_rows < end) next = column.load<ring_rows>(y + ring_rows + narrow_radius);
#pragma unroll
    for (int r = 0; r < ring_rows; ++r) {
      ring[r] = column.sums_across(weights, rows[r]);
      Quad sums{};
#pragma unroll
      for (int tap = 0; tap < ring_rows; ++tap)
        add_weighted(sums, weights.down[tap], ring[(r + 1 + tap) % ring_rows]);
      if (y + r < end) *words_at(out, x, y + r) = rounded_quad<u8>(sums).at[0];
    }
  }
}

}  // namespace

Launch prepare_narrow(const Job& job, const Gaussian& gaussian) {
  NarrowWeights weights{};
  for (int tap = 0; tap < ring_rows; ++tap) {
    const u32 whole = whole_weight(gaussian, tap - narrow_radius);
    weights.pairs[tap] |= whole << 16;
    weights.pairs[tap + 1] = whole;
    weights.down[tap] = weight_of(gaussian, tap - narrow_radius) * 0x1p126F;
  }
  // A thread sums six rows more than its own, so it is as tall as can be, with three warps for each
  // of a multiprocessor's four schedulers.
  const int warps = 12 * job.device->properties().multiProcessorCount;
  const int across = ceil_div(job.input.width, quad);
  const int down = std::max(warps / ceil_div(across, warp_size), 1);
  const int own_rows = round_up(ceil_div(job.input.height, down), ring_rows);
  const Block block{warp_size, job.block.width * job.block.height / warp_size};
  return bind_kernel(*job.device, blur_tuned_narrow,
                     grid_over(across, ceil_div(job.input.height, own_rows), block),
                     job.input.as<const u8>(), job.output.as<u8>(), own_rows, weights);
}

}  // namespace ks::blur
