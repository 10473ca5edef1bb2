#include "gpu/sim/reals.hpp"

#include <cmath>

namespace ks::sim {

double from_half(u32 bits) {
  return static_cast<double>(std::bit_cast<_Float16>(static_cast<u16>(bits)));
}

u32 to_half(double value) {
  constexpr u32 canonical_nan = 0x7fff;
  return std::isnan(value) ? canonical_nan : std::bit_cast<u16>(static_cast<_Float16>(value));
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
