#pragma once

#include <type_traits>

#include "gpu/core/block.hpp"
#include "gpu/device/packed.cuh"

// Reductions over a warp. All 32 lanes must make the call, and every lane gets the result.
namespace ks {

constexpr unsigned all_lanes = 0xffffffff;

// The ways to combine two values. From Ampere on, `of_warp` combines the 32-bit integers of a whole
// warp in one instruction.
struct Minimum {
  template <class T>
  __device__ static T of(T a, T b) {
    return min(a, b);
  }
  template <class T>
  __device__ static T of_warp(T value) {
    return __reduce_min_sync(all_lanes, value);
  }
};

struct Maximum {
  template <class T>
  __device__ static T of(T a, T b) {
    return max(a, b);
  }
  template <class T>
  __device__ static T of_warp(T value) {
    return __reduce_max_sync(all_lanes, value);
  }
};

struct Sum {
  template <class T>
  __device__ static T of(T a, T b) {
    return a + b;
  }
  template <class T>
  __device__ static T of_warp(T value) {
    return __reduce_add_sync(all_lanes, value);
  }
};

struct BitwiseOr {
  template <class T>
  __device__ static T of(T a, T b) {
    return a | b;
  }
  template <class T>
  __device__ static T of_warp(T value) {
    return __reduce_or_sync(all_lanes, value);
  }
};

// A butterfly reduction: each lane combines its value with that of the lane 16 away, then 8, 4, 2
// and 1. A shuffle reads another lane's register, so there is no shared memory and no barrier.
template <class Combine, class T>
__device__ T reduce_by_shuffles(T value) {
#pragma unroll
  for (int apart = warp_size / 2; apart > 0; apart /= 2)
    value = Combine::of(value, __shfl_xor_sync(all_lanes, value, apart));
  return value;
}

// The same result in the quickest way that the GPU has. A float must not be NaN.
template <class Combine, class T>
__device__ T warp_reduce(T value) {
#if __CUDA_ARCH__ >= 800
  constexpr bool only_compares =
      std::is_same_v<Combine, Minimum> || std::is_same_v<Combine, Maximum>;
  if constexpr (std::is_integral_v<T> && sizeof(T) == 4) {
    return Combine::of_warp(value);
  } else if constexpr (std::is_same_v<T, float> && only_compares) {
    return from_sortable(Combine::of_warp(to_sortable(value)));
  } else
#endif
    return reduce_by_shuffles<Combine>(value);
}

}  // namespace ks
