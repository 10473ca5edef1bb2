// cvt, between any two types.
#include <algorithm>
#include <cmath>

#include "gpu/sim/instruction.hpp"
#include "gpu/sim/reals.hpp"

namespace ks::sim {
namespace {

// A whole type as an operand: its bits, negative if it is signed.
Value range_of(Emitter& emit, Type type) {
  return emit.constant(type.is_signed() ? -type.bits : type.bits);
}

u64 clamped_to(__int128 value, i32 range) {
  const __int128 end = __int128{1} << (range < 0 ? -range - 1 : range);
  return static_cast<u64>(std::clamp<__int128>(value, range < 0 ? -end : 0, end - 1));
}

Value whole_from_whole(Instruction& it, Value value, Type to, Type from) {
  Emitter& emit = it.emit();
  if (it.take("sat")) {
    value = emit.widened(value, from);
    return from.is_signed() ? emit.rare([](i64 x, i32 range) { return clamped_to(x, range); },
                                        value, range_of(emit, to))
                            : emit.rare([](u64 x, i32 range) { return clamped_to(x, range); },
                                        value, range_of(emit, to));
  }
  if (to.bits <= from.bits) return value;
  return to.is_wide() ? emit.widened(value, from) : emit.extended(value, from);
}

Value real_from_whole(Instruction& it, Value value, Type to, Type from) {
  Emitter& emit = it.emit();
  const int rounding = it.take_rounding().value_or(FE_TONEAREST);
  value = emit.extended(value, from);
  if (to != f16) emit.round_next(rounding);
  value = with_whole_type(from, [&]<class T>(T) {
    return to == f32 ? emit.quick([](T x) { return static_cast<float>(x); }, value)
                     : emit.rare([](T x) { return static_cast<double>(x); }, value);
  });
  if (to != f16) return value;
  emit.round_next(rounding);
  return emit.rare(to_half, value);
}

// As a double, and rounded to a whole number if the instruction says how.
Value integral(Instruction& it, Value value, Type from) {
  Emitter& emit = it.emit();
  value = as_double(emit, value, from);
  switch (it.take_any({"rni", "rzi", "rmi", "rpi"}).value_or(4)) {
  case 0: return emit.rare([](double x) { return std::nearbyint(x); }, value);
  case 1: return emit.rare([](double x) { return std::trunc(x); }, value);
  case 2: return emit.rare([](double x) { return std::floor(x); }, value);
  case 3: return emit.rare([](double x) { return std::ceil(x); }, value);
  default: return value;
  }
}

Value whole_from_real(Instruction& it, Value value, Type to, Type from) {
  it.take("sat");  // it saturates anyway
  const auto converted = [](double x, i32 range, u64 for_nan) {
    return std::isnan(x) ? for_nan
                         : clamped_to(static_cast<__int128>(std::clamp(x, -0x1p65, 0x1p65)), range);
  };
  Emitter& emit = it.emit();
  return emit.rare(converted, integral(it, value, from), range_of(emit, to),
                   emit.constant(from.is_wide() || to.is_wide() ? u64{1} << (to.bits - 1) : 0));
}

Value real_from_real(Instruction& it, Value value, Type to, Type from) {
  value = integral(it, value, from);
  if (to == f64) return value;
  Emitter& emit = it.emit();
  emit.round_next(it.take_rounding().value_or(FE_TONEAREST));
  if (to == f16) return emit.rare(to_half, value);
  return from == f64 ? emit.quick([](double x) { return static_cast<float>(x); }, value)
                     : emit.quick([](double x) { return canonical(static_cast<float>(x)); }, value);
}

}  // namespace

bool decode_conversion(Instruction& it) {
  if (it.name() != "cvt") return false;
  const Type to = it.take_type();
  const Type from = it.take_type();
  it.require(to.kind <= Type::Kind::real && from.kind <= Type::Kind::real);
  const bool flushes = it.take("ftz");
  Value value = it.read(1, from);
  if (flushes && from == f32) value = flushed(it.emit(), value, f32);
  if (to.is_whole()) {
    value = (from.is_whole() ? whole_from_whole : whole_from_real)(it, value, to, from);
  } else {
    value = (from.is_whole() ? real_from_whole : real_from_real)(it, value, to, from);
    if (flushes && to == f32) value = flushed(it.emit(), value, f32);
    if (it.take("sat")) value = saturated(it.emit(), value, to);
  }
  it.write_extended(it.operand(0), value, to);
  return true;
}

}  // namespace ks::sim
