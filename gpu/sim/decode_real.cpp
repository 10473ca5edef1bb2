// Arithmetic on halves, floats and doubles. An approximate instruction gets the nearest float to
// the true result, which is within the error that PTX allows a GPU.
#include <algorithm>
#include <cmath>

#include "gpu/sim/instruction.hpp"
#include "gpu/sim/reals.hpp"

namespace ks::sim {
namespace {

using Reals = std::array<Value, 3>;

// A NaN loses to a number, and -0 is below +0.
template <class T, bool IsMax>
T extreme(T a, T b) {
  using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;
  const auto x = std::bit_cast<Bits>(a);
  const auto y = std::bit_cast<Bits>(b);
  const Bits takes_a =
      -static_cast<Bits>(static_cast<int>(IsMax ? a > b : a < b) | static_cast<int>(std::isnan(b)));
  const Bits are_equal = -static_cast<Bits>(a == b);
  const Bits chosen = (x & takes_a) | (y & ~takes_a);
  return canonical(std::bit_cast<T>((chosen & ~are_equal) | ((IsMax ? x & y : x | y) & are_equal)));
}

template <class T>
Value exact_result(Emitter& emit, std::string_view name, const Reals& in) {
  const auto [a, b, c] = in;
  if (name == "add") return emit.quick([](T x, T y) { return canonical(x + y); }, a, b);
  if (name == "sub") return emit.quick([](T x, T y) { return canonical(x - y); }, a, b);
  if (name == "mul") return emit.quick([](T x, T y) { return canonical(x * y); }, a, b);
  if (name == "div") return emit.quick([](T x, T y) { return canonical(x / y); }, a, b);
  if (name == "min") return emit.quick([](T x, T y) { return extreme<T, false>(x, y); }, a, b);
  if (name == "max") return emit.quick([](T x, T y) { return extreme<T, true>(x, y); }, a, b);
  if (name == "rcp") return emit.rare([](T x) { return canonical(1 / x); }, a);
  if (name == "sqrt") return emit.rare([](T x) { return canonical(std::sqrt(x)); }, a);
  if (name == "rsqrt")
    return emit.rare([](T x) { return canonical(static_cast<T>(1 / std::sqrt(double{x}))); }, a);
  if (name == "abs") return emit.quick([](T x) { return canonical(std::abs(x)); }, a);
  if (name == "neg") return emit.quick([](T x) { return canonical(-x); }, a);
  if (name == "copysign") return emit.rare([](T x, T y) { return std::copysign(y, x); }, a, b);
  if (name == "ex2") return emit.rare([](T x) { return canonical(std::exp2(x)); }, a);
  if (name == "lg2") return emit.rare([](T x) { return canonical(std::log2(x)); }, a);
  if (name == "sin") return emit.rare([](T x) { return canonical(std::sin(x)); }, a);
  if (name == "cos") return emit.rare([](T x) { return canonical(std::cos(x)); }, a);
  if (name == "tanh") return emit.rare([](T x) { return canonical(std::tanh(x)); }, a);
  return emit.quick([](T x, T y, T z) { return canonical(std::fma(x, y, z)); }, a, b, c);
}

struct RealForm {
  std::string_view name;
  int operands = 1;
  int rounding = FE_TONEAREST;
  bool is_approximate = false;
  bool flushes = false;
  bool saturates = false;
};

Value rounded_result(Emitter& emit, const RealForm& form, Type type, Reals in) {
  if (type == f16) {
    for (int i = 0; i < form.operands; ++i) in.at(i) = as_double(emit, in.at(i), f16);
    const Value exact = exact_result<double>(emit, form.name, in);
    if (!form.flushes) return emit.rare(to_half, exact);
    // Whether a result is subnormal is decided after rounding it to a normal half's 11 bits.
    return emit.rare([](double x) { return to_half(std::abs(x) < 0x1p-14 - 0x1p-26 ? 0 * x : x); },
                     exact);
  }
  if (type == f64 && form.is_approximate && form.flushes) {
    // These forms read and write only the high word of a double.
    const Slot zero = emit.constant(0).low;
    const Value result = exact_result<double>(emit, form.name, {Value{zero, in[0].high}});
    return {zero, emit.rare([](double x) { return std::isnan(x) ? 0x7fffffff : halves_of(x).high; },
                            result)
                      .low};
  }
  if (form.name == "div" && form.is_approximate) {
    // The reciprocal of a divisor above 2^126 is subnormal, and lost.
    in[1] = emit.rare(
        [](float x) { return std::abs(x) > 0x1p126F ? std::copysign(INFINITY, x) : x; }, in[1]);
  }
  emit.round_next(form.rounding, form.flushes && !form.is_approximate);
  return type == f64 ? exact_result<double>(emit, form.name, in)
                     : exact_result<float>(emit, form.name, in);
}

Value real_result(Emitter& emit, const RealForm& form, Type type, Reals in) {
  for (int i = 0; form.flushes && i < form.operands; ++i) in.at(i) = flushed(emit, in.at(i), type);
  Value result = rounded_result(emit, form, type, in);
  if (form.flushes) result = flushed(emit, result, type);
  return form.saturates ? saturated(emit, result, type) : result;
}

int real_operands(std::string_view name) {
  constexpr std::array unary{"abs", "neg", "rcp", "sqrt", "rsqrt",
                             "ex2", "lg2", "sin", "cos",  "tanh"};
  constexpr std::array binary{"add", "sub", "mul", "div", "min", "max", "copysign"};
  if (std::ranges::find(unary, name) != unary.end()) return 1;
  if (std::ranges::find(binary, name) != binary.end()) return 2;
  return name == "fma" || name == "mad" ? 3 : 0;
}

}  // namespace

bool decode_real(Instruction& it) {
  RealForm form{it.name(), real_operands(it.name())};
  if (form.operands == 0 || it.peek_type().is_whole()) return false;
  const Type type = it.take_type();
  it.require(type != predicate);
  form.rounding = it.take_rounding().value_or(FE_TONEAREST);
  it.require(form.rounding == FE_TONEAREST || !type.is_half());
  form.is_approximate = it.take("approx");
  form.flushes = it.take("ftz");
  form.saturates = it.take("sat");
  if (form.name == "div") it.take("full");

  Emitter& emit = it.emit();
  Reals in;
  for (int i = 0; i < form.operands; ++i) in.at(i) = it.read(i + 1, type);
  if (type.kind == Type::Kind::real) {
    it.write(real_result(emit, form, type, in), type);
    return true;
  }
  const Value low = real_result(emit, form, f16, in);
  for (int i = 0; i < form.operands; ++i) in.at(i) = half_of(emit, in.at(i), 1);
  it.write(pair_of(emit, low, real_result(emit, form, f16, in)), type);
  return true;
}

}  // namespace ks::sim
