#include "gpu/filters/erode/plain.cuh"

namespace ks::erode {
namespace {

// Walking the whole column would leave most of the GPU without a block.
constexpr int strip_rows = 48;

// `tile` loads a halo above and below every few rows. Here a block walks down a strip and keeps
// only the last rows, in a ring of 3 or 4 slots. Without `Barriers` it has a data race.
template <class T, bool Erodes, int Slots, bool Barriers>
__global__ void erode_ring(const T* in, T* out, int width, int height, int pitch, Wide<T> neutral) {
  extern __shared__ uint4 shared_memory[];
  T* ring = reinterpret_cast<T*>(shared_memory);
  const int ring_width = blockDim.x + 2, t = threadIdx.x, last = blockDim.x - 1;
  const int x = blockIdx.x * blockDim.x + t, top = blockIdx.y * strip_rows;
#pragma unroll
  for (int slot = 0; slot < 2; ++slot) {
    const T* source = in + min(max(top - 1 + slot, 0), height - 1) * pitch;
    T* newest = ring + slot * ring_width;
    newest[t + 1] = source[min(x, width - 1)];
    if (t == 0) newest[0] = source[max(x - 1, 0)];
    if (t == last) newest[t + 2] = source[min(x + 1, width - 1)];
  }

#pragma unroll 1
  for (unsigned i = 0; i < strip_rows; ++i) {
    const int y = top + i;
    const T* source = in + min(y + 1, height - 1) * pitch;
    T* newest = ring + (i + 2) % Slots * ring_width;
    newest[t + 1] = source[min(x, width - 1)];
    if (t == 0) newest[0] = source[max(x - 1, 0)];
    if (t == last) newest[t + 2] = source[min(x + 1, width - 1)];
    if (Barriers) __syncthreads();  // the new row is written before neighbours read it

    Wide<T> best = neutral;
#pragma unroll
    for (int row = 0; row < 3; ++row) {
      const T* three = ring + (i + row) % Slots * ring_width + t;
#pragma unroll
      for (int k = 0; k < 3; ++k) best = Erodes ? min(best, three[k]) : max(best, three[k]);
    }
    if (x < width && y < height) out[y * pitch + x] = best;
    if (Barriers) __syncthreads();  // the oldest row is read before the next step overwrites it
  }
}

// With three steps to a round, each slot's number is a constant, and no % is left to compute.
template <class T, bool Erodes>
__global__ void erode_ring_unrolled(const T* in, T* out, int width, int height, int pitch,
                                    Wide<T> neutral) {
  extern __shared__ uint4 shared_memory[];
  T* ring = reinterpret_cast<T*>(shared_memory);
  const int ring_width = blockDim.x + 2, t = threadIdx.x, last = blockDim.x - 1;
  const int x = blockIdx.x * blockDim.x + t, top = blockIdx.y * strip_rows;
#pragma unroll
  for (int slot = 0; slot < 2; ++slot) {
    const T* source = in + min(max(top - 1 + slot, 0), height - 1) * pitch;
    T* newest = ring + slot * ring_width;
    newest[t + 1] = source[min(x, width - 1)];
    if (t == 0) newest[0] = source[max(x - 1, 0)];
    if (t == last) newest[t + 2] = source[min(x + 1, width - 1)];
  }

#pragma unroll 1
  for (int first = top; first < top + strip_rows; first += 3) {
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      const int y = first + i;
      const T* source = in + min(y + 1, height - 1) * pitch;
      T* newest = ring + (i + 2) % 3 * ring_width;
      newest[t + 1] = source[min(x, width - 1)];
      if (t == 0) newest[0] = source[max(x - 1, 0)];
      if (t == last) newest[t + 2] = source[min(x + 1, width - 1)];
      __syncthreads();  // the new row is written before neighbours read it

      Wide<T> best = neutral;
#pragma unroll
      for (int row = 0; row < 3; ++row) {
        const T* three = ring + (i + row) % 3 * ring_width + t;
#pragma unroll
        for (int k = 0; k < 3; ++k) best = Erodes ? min(best, three[k]) : max(best, three[k]);
      }
      if (x < width && y < height) out[y * pitch + x] = best;
      __syncthreads();  // the oldest row is read before the next step overwrites it
    }
  }
}

template <int Slots, bool Barriers, bool IsUnrolled = false>
Launch ring_pass(const Pass& pass) {
  return with_arguments(pass, [&]<class T, class Pick>(T, Pick, auto... images) {
    const Block line = as_line(pass.block);
    const Grid grid = grid_over(pass.in.width, ceil_div(pass.in.height, strip_rows), line,
                                sizeof(T) * Slots * (line.width + 2));
    const auto kernel = IsUnrolled ? erode_ring_unrolled<T, Pick::is_min>
                                   : erode_ring<T, Pick::is_min, Slots, Barriers>;
    return bind_kernel(*pass.device, kernel, grid, images..., Pick::template neutral<T>);
  });
}

}  // namespace

Launch ring3_pass(const Pass& pass) {
  return ring_pass<3, true>(pass);
}

Launch ring4_pass(const Pass& pass) {
  return ring_pass<4, true>(pass);
}

Launch ring_no_barrier_pass(const Pass& pass) {
  return ring_pass<3, false>(pass);
}

Launch ring3_unrolled_pass(const Pass& pass) {
  return ring_pass<3, true, true>(pass);
}

}  // namespace ks::erode
