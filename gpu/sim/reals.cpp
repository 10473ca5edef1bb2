#include "gpu/sim/reals.hpp"

#include <algorithm>
#include <cmath>

namespace ks::sim {

namespace {

constexpr u32 half_sign = 0x8000;
constexpr u32 half_infinity = 0x7c00;

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<u64>(exponent + 1023) << 52);
}

}  // namespace

// The compiler's own _Float16 takes fifty times as long for a subnormal, and integers that a kernel
// packs into halves are all subnormal.
double from_half(u32 bits) {
  const u32 magnitude = bits & (half_sign - 1);
  const u32 steps = std::max(magnitude >> 10, 1U) - 1;  // doublings of the least spacing
  const double value = magnitude < half_infinity    ? (magnitude - (steps << 10)) *
                                                          power_of_two(static_cast<int>(steps) - 24)
                       : magnitude == half_infinity ? INFINITY
                                                    : NAN;
  return (bits & half_sign) != 0 ? -value : value;
}

u32 to_half(double value) {
  if (std::isnan(value)) return half_sign - 1;
  const u32 sign = std::signbit(value) ? half_sign : 0;
  if (std::isinf(value)) return sign | half_infinity;
  const int exponent = static_cast<int>(std::bit_cast<u64>(value) >> 52 & 0x7ff) - 1023;
  const int steps = std::max(exponent, -14) + 14;
  const double spacings = std::abs(std::nearbyint(value * power_of_two(24 - steps)));
  const u32 magnitude = (steps << 10) + static_cast<u32>(spacings);
  if (magnitude < half_infinity) return sign | magnitude;
  const int mode = std::fegetround();
  const bool overflows = mode == FE_TONEAREST || mode == (sign != 0 ? FE_DOWNWARD : FE_UPWARD);
  return sign | (overflows ? half_infinity : half_infinity - 1);
}

Value flushed(Emitter& emit, Value value, Type type) {
  if (type == f64)
    return emit.rare(
        [](double x) { return std::isnormal(x) || !std::isfinite(x) ? x : std::copysign(0.0, x); },
        value);
  return emit.quick(
      [](u32 x, u32 exponent, u32 sign) { return (x & exponent) != 0 ? x : x & sign; }, value,
      emit.constant(type == f16 ? 0x7c00 : 0x7f800000), emit.constant(1U << (type.bits - 1)));
}

Value saturated(Emitter& emit, Value value, Type type) {
  if (type == f64)
    return emit.rare([](double x) { return x > 0 ? std::fmin(x, 1.0) : 0.0; }, value);
  if (type == f32)
    return emit.rare([](float x) { return x > 0 ? std::fmin(x, 1.0F) : 0.0F; }, value);
  return emit.rare(
      [](u32 x) { return from_half(x) > 0 ? to_half(std::fmin(from_half(x), 1.0)) : 0; }, value);
}

Value as_double(Emitter& emit, Value value, Type type) {
  if (type == f64) return value;
  return type == f32 ? emit.quick([](float x) { return double{x}; }, value)
                     : emit.rare(from_half, value);
}

Value half_of(Emitter& emit, Value pair, int which) {
  return which == 0 ? pair : emit.rare([](u32 x) { return x >> 16; }, pair);
}

Value pair_of(Emitter& emit, Value low, Value high) {
  return emit.rare([](u32 x, u32 y) { return (x & 0xffff) | y << 16; }, low, high);
}

}  // namespace ks::sim
