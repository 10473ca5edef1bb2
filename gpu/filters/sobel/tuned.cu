// Limited by memory bandwidth: it takes about as long as a copy.
//
// The plain variants move a sample per load and wait for each. Here a thread has 16 bytes of
// several rows in flight at once (chunk_stencil.cuh). At one byte a pixel the arithmetic would then
// be the limit, so 8-bit images are filtered two pixels to an instruction.
#include <cuda_fp16.h>

#include "gpu/device/chunk_stencil.cuh"
#include "gpu/filters/sobel/sobel.hpp"

namespace ks::sobel {
namespace {

// Two 8-bit pixels to a register, each in the low byte of a 16-bit half. For the word that holds
// pixels 0 to 3, these are pixels (-1, 1), (0, 2), (1, 3) and (2, 4).
struct BytePairs {
  u32 left, even, odd, right;
};

__device__ BytePairs byte_pairs(const ChunkRow& row, int w) {
  const auto even_of = [](u32 word) { return word & 0x00ff00ff; };
  const auto odd_of = [](u32 word) { return __byte_perm(word, 0, 0x4341); };
  const u32 even = even_of(row.word[w]);
  const u32 odd = odd_of(row.word[w]);
  return {__byte_perm(row.word[w - 1], odd, 0x5453), even, odd,
          __byte_perm(even, row.word[w + 1], 0x1412)};
}

// The bits of a small integer, read as a half, are that many units in the last place, and halves
// add such numbers exactly up to 2047. So the half-precision unit does our integer arithmetic, with
// |x| for free and no conversion.
__device__ half2 as_halves(u32 bits) {
  return *reinterpret_cast<const half2*>(&bits);
}

__device__ u32 as_bits(half2 halves) {
  return *reinterpret_cast<const u32*>(&halves);
}

__device__ half2 weigh(half2 before, half2 middle, half2 after) {
  return __hfma2(middle, __float2half2_rn(2), before + after);
}

// What one row adds to gx and gy of two pixels. Three rows of output share it.
struct RowTerms {
  half2 difference, sum;
};

__device__ RowTerms row_terms(u32 left, u32 middle, u32 right) {
  return {as_halves(right) - as_halves(left),
          weigh(as_halves(left), as_halves(middle), as_halves(right))};
}

__device__ u32 l1_of_pair(RowTerms above, RowTerms middle, RowTerms below) {
  const half2 gx = weigh(above.difference, middle.difference, below.difference);
  const half2 gy = below.sum - above.sum;
  return __vminu2(as_bits(__habs2(gx) + __habs2(gy)), 0x00ff00ff);
}

// The l1 strength of the four 8-bit pixels in word w of rows[1].
__device__ u32 l1_of_word(const ChunkRow* rows, int w) {
  RowTerms even[3], odd[3];
#pragma unroll
  for (int r = 0; r < 3; ++r) {
    const BytePairs pairs = byte_pairs(rows[r], w);
    even[r] = row_terms(pairs.left, pairs.even, pairs.odd);
    odd[r] = row_terms(pairs.even, pairs.odd, pairs.right);
  }
  return __byte_perm(l1_of_pair(even[0], even[1], even[2]), l1_of_pair(odd[0], odd[1], odd[2]),
                     0x6240);
}

// `Edges::finished` for four 8-bit pixels at once.
__device__ u32 finished_word(const Edges<u8>& edges, u32 word, int x, int y) {
  word &= edges.cut > 255 ? 0 : __vcmpgeu4(word, edges.cut * 0x01010101U);
  if (edges.params.zero_border) {
    const int last = edges.in.width - 1 - x;
    if (y == 0 || y == edges.in.height - 1) word = 0;
    if (x == 0) word &= ~0xffU;
    if (last >= 0 && last < 4) word &= ~(0xffU << 8 * last);
  }
  return edges.params.invert ? ~word : word;
}

// The output for word w of rows[1], which starts at (x, y).
template <class T, bool L2, bool Finish>
__device__ u32 output_word(const Edges<T>& edges, const ChunkRow* rows, int w, int x, int y) {
  if constexpr (sizeof(T) == 1 && !L2) {
    return Finish ? finished_word(edges, l1_of_word(rows, w), x, y) : l1_of_word(rows, w);
  } else {
    u32 word = 0;
#pragma unroll
    for (int i = 0; i < word_samples<T>; ++i) {
      const auto at = [&](int dx, int dy) {
        return rows[1 + dy].sample<T>((w - 1) * word_samples<T> + i + dx);
      };
      Wide<T> value = Edges<T>::template norm<L2>(gradient<Wide<T>>(at));
      if constexpr (Finish) value = edges.finished(value, x + i, y);
      word |= (std::is_floating_point_v<T> ? __float_as_uint(value) : static_cast<u32>(value))
              << 8 * sizeof(T) * i;
    }
    return word;
  }
}

// Left to itself the compiler spends 96 registers on the 8-bit path, and too few loads are in
// flight. With 64 it spills, and the spills compete with the pixels for the L2 cache.
template <class T, bool L2, bool Finish>
__global__ void __maxnreg__(L2 ? 128 : 72) sobel_tuned(Edges<T> edges) {
  filter_chunks(edges.in, edges.out, [&](const ChunkRow* rows, int w, int x, int y) {
    return output_word<T, L2, Finish>(edges, rows, w, x, y);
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
