// sobel, tuned: 16-byte loads from six rows at once, and two 8-bit pixels to an instruction.
//
// Problem: a thread of `four-wide` asks for four pixels from each of three rows and then waits.
// That keeps too few bytes in flight to fill the memory bus, and each input row is loaded three
// times.
//
// Idea: a thread computes 16 bytes of each of 4 rows, which gpu/device/chunk_stencil.cuh loads and
// stores (its diagram shows a warp). This file is the arithmetic for one 32-bit word. With 8-bit
// pixels that arithmetic would be the next limit, so their l1 norm works on pairs:
//
//   pixels      -1 [ 0  1  2  3 ] 4      a word and its two neighbours
//   left        -1      1
//   even             0     2             outputs 0 and 2 use left, even and odd
//   odd                 1     3          outputs 1 and 3 use even, odd and right
//   right                  2      4
//
// Limit: with the l1 norm, memory bandwidth; the kernel takes about as long as a copy.
#include <cuda_fp16.h>

#include "gpu/device/chunk_stencil.cuh"
#include "gpu/filters/sobel/sobel.hpp"

namespace ks::sobel {
namespace {

// The bits of an integer below 2048, read as a half-precision float, mean that integer times 2^-24
// (a subnormal number, or the first binade above them). Halves add such multiples exactly, and no
// Sobel sum of bytes exceeds 2040. So the half-precision unit does integer arithmetic on two pixels
// at once, with no conversion and with the absolute value for free.
__device__ half2 integers_as_halves(u32 pair) {
  return *reinterpret_cast<const half2*>(&pair);
}

// For halves that are not negative.
__device__ u32 halves_as_integers(half2 pair) {
  return *reinterpret_cast<const u32*>(&pair);
}

// The four pairs of the diagram, for one row.
struct PixelPairs {
  half2 left, even, odd, right;
};

// Widens each byte to 16 bits. The zeros come from bytes that `even` and `odd` have cleared.
__device__ PixelPairs pixel_pairs(const Stencil<u8>& around, int dy) {
  const u32 even = around.word(0, dy) & 0x00ff00ff;
  const u32 odd = __byte_perm(around.word(0, dy), 0, byte_order(1, 4, 3, 4));
  const u32 left = __byte_perm(around.word(-1, dy), odd, byte_order(3, 5, 4, 5));
  const u32 right = __byte_perm(even, around.word(1, dy), byte_order(2, 1, 4, 1));
  return {integers_as_halves(left), integers_as_halves(even), integers_as_halves(odd),
          integers_as_halves(right)};
}

// The Sobel masks are separable: gx is a difference across and then (1, 2, 1) down, and gy is
// (1, 2, 1) across and then a difference down.
__device__ half2 weigh_1_2_1(half2 before, half2 middle, half2 after) {
  return __hfma2(middle, __float2half2_rn(2), before + after);
}

// The steps across one row, which three rows of output share.
struct RowTerms {
  half2 difference, sum;
};

__device__ RowTerms row_terms(half2 left, half2 middle, half2 right) {
  return {right - left, weigh_1_2_1(left, middle, right)};
}

// |gx| + |gy| of two pixels, clamped to 255.
__device__ u32 l1_of_pair(const RowTerms (&rows)[3]) {
  const half2 gx = weigh_1_2_1(rows[0].difference, rows[1].difference, rows[2].difference);
  const half2 gy = rows[2].sum - rows[0].sum;
  return __vminu2(halves_as_integers(__habs2(gx) + __habs2(gy)), in_every_sample<u16>(255));
}

__device__ u32 l1_of_four_bytes(const Stencil<u8>& around) {
  RowTerms even[3], odd[3];
#pragma unroll
  for (int r = 0; r < 3; ++r) {
    const PixelPairs pairs = pixel_pairs(around, r - 1);
    even[r] = row_terms(pairs.left, pairs.even, pairs.odd);
    odd[r] = row_terms(pairs.even, pairs.odd, pairs.right);
  }
  return __byte_perm(l1_of_pair(even), l1_of_pair(odd), byte_order(0, 4, 2, 6));
}

// Edges::finished for four bytes at once. __vcmpgeu4 gives 0xff for each byte that reaches the
// threshold and 0 for the others, and inverting a byte's bits gives 255 minus the byte.
__device__ u32 finish_four_bytes(const Edges<u8>& edges, u32 word, int x, int y) {
  word &= edges.cut > 255 ? 0 : __vcmpgeu4(word, in_every_sample<u8>(edges.cut));
  if (edges.params.zero_border) {
    const int last_column = edges.in.width - 1 - x;
    if (y == 0 || y == edges.in.height - 1) word = 0;
    if (x == 0) word &= ~0xffU;
    if (last_column >= 0 && last_column < 4) word &= ~(0xffU << 8 * last_column);
  }
  return edges.params.invert ? ~word : word;
}

// Every other type and norm: the plain variants' arithmetic, for each sample of the word.
template <class T, bool L2, bool Finish>
__device__ u32 sample_by_sample(const Edges<T>& edges, const Stencil<T>& around) {
  u32 word = 0;
#pragma unroll
  for (int i = 0; i < word_samples<T>; ++i) {
    const auto at = [&](int dx, int dy) { return around.sample(i + dx, dy); };
    Wide<T> value = Edges<T>::template norm<L2>(gradient<Wide<T>>(at));
    if constexpr (Finish) value = edges.finished(value, around.x + i, around.y);
    word |= (std::is_floating_point_v<T> ? __float_as_uint(value) : static_cast<u32>(value))
            << sample_bits<T> * i;
  }
  return word;
}

// `Finish` is false where border, threshold and inversion change nothing.
//
// The register limit sets the occupancy. Left to itself the compiler spends 96 registers on the
// 8-bit path, and too few warps have loads in flight. With 64 it spills to local memory.
template <class T, bool L2, bool Finish>
__global__ void __maxnreg__(L2 ? 128 : 72) sobel_tuned(Edges<T> edges) {
  filter_chunks(edges.in, edges.out, [&](const Stencil<T>& around) {
    if constexpr (sizeof(T) == 1 && !L2) {
      const u32 strengths = l1_of_four_bytes(around);
      return Finish ? finish_four_bytes(edges, strengths, around.x, around.y) : strengths;
    } else {
      return sample_by_sample<T, L2, Finish>(edges, around);
    }
  });
}

}  // namespace

Launch prepare_tuned(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    const Edges<T> edges(job);
    const auto kernel = edges.params.l2           ? sobel_tuned<T, true, true>
                        : edges.needs_finishing() ? sobel_tuned<T, false, true>
                                                  : sobel_tuned<T, false, false>;
    return bind_kernel(*job.device, kernel, chunk_grid(job.input, job.block), edges);
  });
}

}  // namespace ks::sobel
