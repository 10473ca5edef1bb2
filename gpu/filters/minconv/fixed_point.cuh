#pragma once

#include "gpu/filters/minconv/register_tile.cuh"

// Float sums of both signs need a minimum each. But where a tile's values are all multiples of one
// unit, integers hold their sums exactly, and rounding the least of them gives the least float sum.
namespace ks::minconv {

constexpr int fixed_bits = 28;  // so any value within a factor of 16 of the largest fits
constexpr int fixed_infinity = (4 << fixed_bits) - 1;

// Turns the operands into integers and returns their unit, or leaves them and returns 0.
__device__ inline float to_fixed_point(TileOperands<float>& operands, int lane) {
  constexpr int length = tile_length<float>;
  const auto for_each = [&](auto visit) {
#pragma unroll 10
    for (int k = lane; k < length; k += warp_size) {
      visit(operands.a[k]);
      visit(operands.b[k]);
      visit(operands.b[length + k]);
    }
  };
  float largest = 0x1p-90F;  // keeps the unit and its inverse normal
  for_each([&](float value) { largest = isinf(value) ? largest : max(largest, fabsf(value)); });
  const int exponent = ilogbf(-quick_warp_min(-largest)) + 1 - fixed_bits;
  const float unit = ldexpf(1, exponent);
  const float per_unit = ldexpf(1, -exponent);

  bool fits = true;
  for_each([&](float value) { fits &= truncf(value * per_unit) * unit == value; });
  if (!__all_sync(all_lanes, fits)) return 0;
  for_each([&](float& value) {
    value = __int_as_float(min(__float2int_rz(value * per_unit), fixed_infinity));
  });
  __syncwarp();  // the integers are written
  return unit;
}

// As least_of_tile, for floats of any sign. It may overwrite the operands.
__device__ inline void least_of_either_sign(TileOperands<float>& operands, int lane,
                                            float (&best)[run_length<float>]) {
  const float unit = to_fixed_point(operands, lane);
  if (unit == 0) return least_of_tile<LeastOfAny>(operands, lane, best);
  i32 sums[run_length<i32>];
  least_of_tile<LeastOfAny>(reinterpret_cast<TileOperands<i32>&>(operands), lane, sums);
#pragma unroll
  for (int r = 0; r < run_length<float>; ++r)
    best[r] = sums[r] >= 2 << fixed_bits ? unbeaten<float> : __int2float_rn(sums[r]) * unit;
}

}  // namespace ks::minconv
