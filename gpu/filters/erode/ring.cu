// `tile` loads a halo above and below every few rows. Here a block walks down a strip and keeps
// only the last rows, in a ring. The four variants differ in nothing but the ring's index and
// barriers.
#include "gpu/device/launch.cuh"
#include "gpu/filters/erode/erode.hpp"

namespace ks::erode {
namespace {

// Walking the whole column would leave most of the card without a block.
constexpr int strip_rows = 48;

template <class T, class Pick, int Slots, bool Barriers>
struct Ring {
  Plane<const T> in;
  Plane<T> out;
  Plane<T> slots = shared_tile<T>(blockDim.x + 2, Slots);
  int top = blockIdx.y * strip_rows;

  __device__ void load(int slot, int y) const {
    const int x = grid_x();
    slots(threadIdx.x + 1, slot) = in.clamped(x, y);
    if (threadIdx.x == 0) slots(0, slot) = in.clamped(x - 1, y);
    if (threadIdx.x == blockDim.x - 1) slots(blockDim.x + 1, slot) = in.clamped(x + 1, y);
  }

  __device__ void start() const {
    load(0, top - 1);
    load(1, top);
  }

  __device__ T pick_across(int slot) const {
    const T* three = &slots(threadIdx.x, slot);
    return Pick::of(Pick::of(three[0], three[1]), three[2]);
  }

  __device__ void step(int y, int above, int middle, int below) const {
    load(below, y + 1);
    if (Barriers) __syncthreads();  // the new row is written before neighbours read it
    const T best = Pick::of(Pick::of(pick_across(above), pick_across(middle)), pick_across(below));
    if (out.contains(grid_x(), y)) out(grid_x(), y) = best;
    if (Barriers) __syncthreads();  // the oldest row is read before the next step overwrites it
  }
};

template <class T, class Pick, int Slots, bool Barriers>
__global__ void erode_ring(Plane<const T> in, Plane<T> out) {
  const Ring<T, Pick, Slots, Barriers> ring{in, out};
  ring.start();
#pragma unroll 1
  for (unsigned i = 0; i < strip_rows; ++i) {
    ring.step(ring.top + i, i % Slots, (i + 1) % Slots, (i + 2) % Slots);
  }
}

template <class T, class Pick>
__global__ void erode_ring_unrolled(Plane<const T> in, Plane<T> out) {
  const Ring<T, Pick, 3, true> ring{in, out};
  ring.start();
#pragma unroll 1
  for (int y = ring.top; y < ring.top + strip_rows; y += 3) {
    ring.step(y, 0, 1, 2);
    ring.step(y + 1, 1, 2, 0);
    ring.step(y + 2, 2, 0, 1);
  }
}

template <class T>
Launch bind_ring(const Pass& pass, void (*kernel)(Plane<const T>, Plane<T>), int slots) {
  const Block line = as_line(pass.block);
  const Grid grid = grid_over(pass.in.width, ceil_div(pass.in.height, strip_rows), line,
                              sizeof(T) * slots * (line.width + 2));
  return bind_kernel(*pass.device, kernel, grid, pass.in.as<const T>(), pass.out.as<T>());
}

template <int Slots, bool Barriers>
Launch ring_pass(const Pass& pass) {
  return with_types(pass, [&]<class T, class Pick>(T, Pick) {
    return bind_ring(pass, erode_ring<T, Pick, Slots, Barriers>, Slots);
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
  return with_types(pass, [&]<class T, class Pick>(T, Pick) {
    return bind_ring(pass, erode_ring_unrolled<T, Pick>, 3);
  });
}

}  // namespace ks::erode
