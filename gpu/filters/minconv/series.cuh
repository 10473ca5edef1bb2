#pragma once

#include "gpu/filters/minconv/on_device.cuh"

namespace ks::minconv {

// Two series and their convolution. It is symmetric, so `a` is made the shorter.
template <class T>
struct Series {
  const T* a;
  const T* b;
  T* c;
  int n;
  int m;

  explicit Series(const Job& job) : c(job.output.as<T>().data) {
    const bool in_order = job.input.width <= job.second.width;
    const Plane<const T> shorter = (in_order ? job.input : job.second).as<const T>();
    const Plane<const T> longer = (in_order ? job.second : job.input).as<const T>();
    a = shorter.data;
    n = shorter.width;
    b = longer.data;
    m = longer.width;
  }

  KS_HOST_DEVICE int outputs() const { return n + m - 1; }
};

__device__ inline bool is_index(int i, int count) {
  return static_cast<unsigned>(i) < static_cast<unsigned>(count);
}

// Ampere and later reduce 32-bit integers in one instruction, and floats can be made to sort as
// such.
template <class T>
__device__ T quick_warp_min(T value) {
#if __CUDA_ARCH__ >= 800
  const auto sortable = [](int bits) { return bits ^ (bits >> 31 & 0x7fffffff); };
  if constexpr (std::is_same_v<T, float>) {
    return __int_as_float(sortable(__reduce_min_sync(all_lanes, sortable(__float_as_int(value)))));
  } else if constexpr (std::is_same_v<T, i32>) {
    return __reduce_min_sync(all_lanes, value);
  } else
#endif
    return warp_min(value);
}

// The least of `best` and value + series[i], if there is such an i.
template <class T>
__device__ T improved(T best, T value, const T* series, int i, int count) {
  return is_index(i, count) ? min(best, value + __ldg(series + i)) : best;
}

}  // namespace ks::minconv
