// sobel, tuned: 16-byte loads from six rows at once, and two 8-bit pixels to an instruction.
//
// Problem: a thread of `four-wide` asks for four pixels from each of three rows and then waits.
// That keeps too few bytes in flight to fill the memory bus, and each input row is loaded three
// times.
//
// Idea: a thread computes 16 bytes of each of 4 rows, which gpu/device/chunk_stencil.cuh loads and
// stores (its diagram shows a warp). This file is the arithmetic for one 32-bit word. With 8-bit
// pixels that arithmetic would be the next limit, so their gradient works on pairs:
//
//   pixels      -1 [ 0  1  2  3 ] 4      a word and its two neighbours
//   left        -1      1
//   even             0     2             outputs 0 and 2 use left, even and odd
//   odd                 1     3          outputs 1 and 3 use even, odd and right
//   right                  2      4
//
// The l2 norm avoids conversions between integers and floats, and the exact square root, which
// would each take longer than all the rest.
//
// Limit: with the l1 norm, memory bandwidth; the kernel takes about as long as a copy. With l2,
// instruction issue.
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

// One instruction, and within 2^-22 of the root, where sqrtf takes ten to round it correctly.
__device__ float approximate_root(float square) {
  float root;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(square));
  return root;
}

// Rounds two floats down to halves. From Ampere on that is one instruction.
__device__ u32 rounded_down_to_halves(float low, float high) {
#if __CUDA_ARCH__ >= 800
  u32 pair;
  asm("cvt.rz.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  return pair;
#else
  return halves_as_integers(__halves2half2(__float2half_rz(low), __float2half_rz(high)));
#endif
}

// The l2 norms of two pixels, as integers. Adding ½ to the square (in units of 2^-48) keeps each
// root below 256 at least 1/1024 from any integer, so the root's error cannot carry it past one.
__device__ u32 l2_of_pair(half2 gx, half2 gy) {
  const auto root = [](float x, float y) {
    return approximate_root(fmaf(x, x, fmaf(y, y, 0x1p-49F)));
  };
  return rounded_down_to_halves(root(__low2float(gx), __low2float(gy)),
                                root(__high2float(gx), __high2float(gy)));
}

// The norms of two pixels, clamped to 255.
template <bool L2>
__device__ u32 norms_of_pair(const RowTerms (&rows)[3]) {
  const half2 gx = weigh_1_2_1(rows[0].difference, rows[1].difference, rows[2].difference);
  const half2 gy = rows[2].sum - rows[0].sum;
  const u32 norms = L2 ? l2_of_pair(gx, gy) : halves_as_integers(__habs2(gx) + __habs2(gy));
  return __vminu2(norms, in_every_sample<u16>(255));
}

template <bool L2>
__device__ u32 norms_of_word(const Stencil<u8>& around) {
  RowTerms even[3], odd[3];
#pragma unroll
  for (int r = 0; r < 3; ++r) {
    const PixelPairs pairs = pixel_pairs(around, r - 1);
    even[r] = row_terms(pairs.left, pairs.even, pairs.odd);
    odd[r] = row_terms(pairs.even, pairs.odd, pairs.right);
  }
  return __byte_perm(norms_of_pair<L2>(even), norms_of_pair<L2>(odd), byte_order(0, 4, 2, 6));
}

// The l2 norm of a 16-bit gradient. The integer nearest to an approximate root is right or one too
// high, and its square tells which. The squares overflow, but their difference is small and exact.
// The product with 2^-149 is subnormal, and a subnormal float's bits count multiples of that.
__device__ u32 l2_of_large_gradient(Gradient<int> g) {
  const auto x = static_cast<float>(g.x);
  const auto y = static_cast<float>(g.y);
  const u32 nearest = __float_as_uint(approximate_root(fmaf(x, x, y * y)) * 0x1p-149F);
  const auto square = [](u32 value) { return value * value; };
  const auto excess = static_cast<int>(square(g.x) + square(g.y) - square(nearest));
  return min(nearest - (excess < 0 ? 1 : 0), u32{full_scale<u16>});
}

// Wider samples go one by one.
template <bool L2, class T>
__device__ u32 norms_of_word(const Stencil<T>& around) {
  u32 word = 0;
#pragma unroll
  for (int i = 0; i < word_samples<T>; ++i) {
    const auto g = gradient<Wide<T>>([&](int dx, int dy) { return around.sample(i + dx, dy); });
    if constexpr (std::is_floating_point_v<T>) {
      word = __float_as_uint(Edges<T>::template norm<L2>(g));
    } else {
      word += (L2 ? l2_of_large_gradient(g) : Edges<T>::template norm<false>(g))
              << sample_bits<T> * i;
    }
  }
  return word;
}

// Edges::finished, on whole words. Each step is behind one branch for all of a thread's words, so
// a step that is not asked for costs next to nothing.
template <class T, class P>
__device__ void finish_patch(const Edges<T>& edges, PatchResults<T, P>& results) {
  constexpr bool is_real = std::is_floating_point_v<T>;
  const int last_x = edges.in.width - 1;
  const int last_y = edges.in.height - 1;
  if (edges.params.zero_border &&
      (results.left == 0 || results.left + P::words * word_samples<T> > last_x ||
       results.top == 0 || results.top + P::rows > last_y)) {
    results.change_each([&](u32 word, int x, int y) {
      const u32 inner_columns = first_samples<T>(last_x - x) & ~first_samples<T>(1 - x);
      return word & inner_columns & ((y == 0) | (y == last_y) ? 0 : ~0U);
    });
  }
  if (edges.cut > 0) {
    results.change_each([&](u32 word, int, int) {
      if constexpr (is_real) {
        return __uint_as_float(word) < edges.cut ? 0 : word;
      } else {
        return word & bright_samples<T>(word, edges.cut);
      }
    });
  }
  if (edges.params.invert) {
    // Inverting an integer's bits subtracts it from full scale.
    results.change_each([](u32 word, int, int) {
      return is_real ? __float_as_uint(1 - __uint_as_float(word)) : ~word;
    });
  }
}

// The register limit sets the occupancy. Left to itself the compiler spends 96 registers on the
// 8-bit path, and too few warps have loads in flight. With 64 it spills to local memory.
template <class T, bool L2, class P>
__global__ void __maxnreg__(72) sobel_tuned(Edges<T> edges, bool needs_finishing) {
  filter_chunks<P>(
      edges.in, edges.out, [](const Stencil<T>& around) { return norms_of_word<L2>(around); },
      [&](PatchResults<T, P>& results) {
        if (needs_finishing) finish_patch(edges, results);
      });
}

}  // namespace

Launch prepare_tuned(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    const Edges<T> edges(job);
    return with_patch(*job.device, job.input, job.block, [&]<class P>(P, const Grid& grid) {
      const auto kernel = edges.params.l2 ? sobel_tuned<T, true, P> : sobel_tuned<T, false, P>;
      return bind_kernel(*job.device, kernel, grid, edges, edges.needs_finishing());
    });
  });
}

}  // namespace ks::sobel
