// Limited by memory: its bandwidth in dark stretches, its latency around the surface.
//
// A stack fills the card, so here the aim is few bytes and few instructions rather than a short
// wait. A block takes a strip of 512 bytes of one slice, and each of its warps walks down a band of
// that strip, 8 rows at a time. Columns stay packed in words as they were loaded, with a run length
// in place of each sample. A run of `depth` rows cannot avoid every depth-th row, so while those
// are dark the others are not read. The warps meet by atomicMin in shared memory.
#include "gpu/device/device_image.hpp"
#include "gpu/filters/surface/bright_bits.cuh"

namespace ks::surface {
namespace {

template <class T>
constexpr int strip_columns = warp_size * thread_columns<T>;

template <class T>
constexpr int sample_bits = 8 * sizeof(T);

constexpr u32 all_rows = (1 << thread_rows) - 1;

// The brightness of the column beside the strip, for the warp's first and last lane. A column that
// does not exist is no obstacle, so it counts as bright.
template <class T>
__device__ u32 halo_brightness(Plane<const T> band, int x, int top, int step, Wide<T> cut) {
  const int beside = threadIdx.x == 0 ? x - 1 : x + thread_columns<T>;
  const bool is_outermost = threadIdx.x == 0 || threadIdx.x == warp_size - 1;
  if (!is_outermost || beside < 0 || beside >= band.width) return all_rows;
  u32 bits = 0;
#pragma unroll
  for (int r = 0; r < thread_rows; ++r)
    bits |= u32{band(beside, min(top + r * step, band.height - 1)) >= cut} << r;
  return bits;
}

// Keeps the bits whose left and right neighbours are set too.
template <class T>
__device__ void require_neighbours(u32 (&bits)[thread_words], u32 halo) {
  u32 before = __shfl_up_sync(all_lanes, bits[thread_words - 1], 1);
  u32 last = __shfl_down_sync(all_lanes, bits[0], 1);
  if (threadIdx.x == 0) before = halo << (32 - sample_bits<T>);
  if (threadIdx.x == warp_size - 1) last = halo;
#pragma unroll
  for (int w = 0; w < thread_words; ++w) {
    const u32 own = bits[w];
    const u32 after = w + 1 < thread_words ? bits[w + 1] : last;
    bits[w] &= __funnelshift_lc(before, own, sample_bits<T>) &
               __funnelshift_rc(own, after, sample_bits<T>);
    before = own;
  }
}

// Which of the 8 rows are set in any column of the warp.
__device__ u32 rows_in_warp(u32 bits) {
  bits |= bits >> 16;
  bits |= bits >> 8;
#pragma unroll
  for (int apart = warp_size / 2; apart > 0; apart /= 2)
    bits |= __shfl_xor_sync(all_lanes, bits, apart);
  return bits & all_rows;
}

// Reports the first run in each of a thread's columns that lies within rows top … band.height - 1.
template <class T>
__device__ void walk_down(Plane<const T> band, int x, int top, Wide<T> cut, int depth,
                          u32* firsts) {
  constexpr u32 ones = lowest_bits<T>;
  u32 outside[thread_words];
  u32 searching[thread_words];
  u32 runs[thread_words] = {};
#pragma unroll
  for (int w = 0; w < thread_words; ++w) {
    const int inside = max(band.width - x - w * word_samples<T>, 0);
    outside[w] = __funnelshift_lc(0, all_rows * ones, inside * sample_bits<T>);
    searching[w] = ~outside[w] & all_rows * ones;
  }

  for (int step = depth; top + step <= band.height;) {
    const int first = top + step - 1;
    uint4 rows[thread_rows];
    load_rows(band, x < band.width ? x : 0, first, rows, step);
    const u32 halo = halo_brightness(band, x, first, step, cut);
    u32 bright[thread_words] = {};
    stack_brightness<T>(rows, cut, bright);
#pragma unroll
    for (int w = 0; w < thread_words; ++w) bright[w] |= outside[w];
    require_neighbours<T>(bright, halo);

    if (step > 1) {
      u32 wanted = 0;
#pragma unroll
      for (int w = 0; w < thread_words; ++w) wanted |= bright[w] & searching[w];
      wanted = rows_in_warp(wanted);
      top += depth * (wanted == 0 ? thread_rows : __ffs(wanted) - 1);
      if (wanted != 0) step = 1;
      continue;
    }

#pragma unroll
    for (int w = 0; w < thread_words; ++w) {
      if ((bright[w] & searching[w]) == 0) {
        runs[w] = 0;
        continue;
      }
#pragma unroll 1
      for (int r = 0; r < min(thread_rows, band.height - top); ++r) {
        runs[w] = (runs[w] + ones) & ((bright[w] & searching[w]) >> r & ones) * all_rows;
        // A run length of `depth` carries into its sample's bit 7.
        for (u32 hits = (runs[w] + (128 - depth) * ones) >> 7 & ones; hits != 0; hits &= hits - 1) {
          const int bit = __ffs(hits) - 1;
          atomicMin(firsts + w * word_samples<T> + bit / sample_bits<T>, top + r - depth + 1);
          searching[w] &= ~(all_rows << bit);
        }
      }
    }
    if (!__any_sync(all_lanes, searching[0] | searching[1] | searching[2] | searching[3])) return;
    top += thread_rows;
    if (!__any_sync(all_lanes, runs[0] | runs[1] | runs[2] | runs[3])) step = depth;
  }
}

struct Bands {
  int first_row;
  int starts;  // rows per warp on which a run can start
  int depth;
};

template <class T>
__global__ void __launch_bounds__(1024)
    surface_stack(Slices<const T> slices, const Wide<T>* cuts, Bands bands, Plane<i32> rows) {
  __shared__ u32 firsts[strip_columns<T>];  // as unsigned, a gap is the largest row
  for (int c = thread_in_block(); c < strip_columns<T>; c += threads_in_block())
    firsts[c] = static_cast<u32>(gap);
  const Wide<T> cut = cuts[blockIdx.x];
  __syncthreads();  // the rows are reset before any hit is reported

  const int left = blockIdx.y * strip_columns<T>;
  const int top = bands.first_row + threadIdx.y * bands.starts;
  Plane<const T> band = slices[blockIdx.x];
  band.height = min(band.height, top + bands.starts + bands.depth - 1);
  // No integer reaches a cut above full scale, and it does not fit in a sample.
  if (std::is_floating_point_v<T> || cut <= full_scale<T>) {
    const int column = threadIdx.x * thread_columns<T>;
    walk_down(band, left + column, top, cut, bands.depth, firsts + column);
  }
  __syncthreads();  // every band has reported

  const int columns = min(strip_columns<T>, rows.width - left);
  for (int c = thread_in_block(); c < columns; c += threads_in_block())
    rows(left + c, blockIdx.x) = firsts[c];
}

template <class T>
Image cut_per_slice(const StackJob& job) {
  Image cuts({sample_type_of<Wide<T>>, job.slice_count(), 1});
  for (int slice = 0; slice < job.slice_count(); ++slice) {
    cuts.plane<Wide<T>>()(slice, 0) = brightness_cut<T>(
        job.settings.is("threshold", "auto") ? job.thresholds[slice].otsu_without_zeros
                                             : job.settings.number("threshold"));
  }
  return cuts;
}

}  // namespace

Launch prepare_stack(const StackJob& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    const Search<T> search(job);
    const SharedDeviceImage cuts = on_device(*job.device, cut_per_slice<T>(job));
    const int warps = as_line(job.block).width / warp_size;
    const Bands bands{search.first_row, ceil_div(search.end_row - search.first_row, warps),
                      search.depth};
    const Grid grid{dim3(job.slice_count(), ceil_div(job.input.width, strip_columns<T>)),
                    dim3(warp_size, warps)};
    return owning(bind_kernel(*job.device, surface_stack<T>, grid, Slices<const T>{search.image},
                              cuts->view().as<const Wide<T>>().data, bands, job.output.as<i32>()),
                  cuts);
  });
}

}  // namespace ks::surface
