// Comparisons, and choices by their results.
#include <cmath>

#include "gpu/sim/instruction.hpp"
#include "gpu/sim/reals.hpp"

namespace ks::sim {
namespace {

// A comparison is the set of orders for which it holds.
constexpr u32 below = 1;
constexpr u32 equal = 2;
constexpr u32 above = 4;
constexpr u32 unordered = 8;

u32 take_orders(Instruction& it) {
  if (const auto index = it.take_any({"lo", "ls", "hi", "hs"}))
    return std::array{below, below | equal, above, above | equal}.at(*index);
  return 1 + it.take_one({"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu",
                          "gtu", "neu", "geu"});
}

template <class T>
Value compared_as(Emitter& emit, Value a, Value b, u32 orders) {
  const auto holds = [](T x, T y, u32 wanted) {
    const u32 order = (x < y ? below : 0) | (x == y ? equal : 0) | (x > y ? above : 0);
    return ((order == 0 ? unordered : order) & wanted) != 0 ? 1U : 0U;
  };
  return emit.quick(holds, a, b, emit.constant(orders));
}

Value compared(Emitter& emit, Value a, Value b, Type type, u32 orders, bool flushes) {
  if (type.is_whole()) {
    a = emit.extended(a, type);
    b = emit.extended(b, type);
    return with_whole_type(type, [&]<class T>(T) { return compared_as<T>(emit, a, b, orders); });
  }
  if (flushes) {
    a = flushed(emit, a, type);
    b = flushed(emit, b, type);
  }
  if (type == f32) return compared_as<float>(emit, a, b, orders);
  a = as_double(emit, a, type);
  return compared_as<double>(emit, a, as_double(emit, b, type), orders);
}

// What set and setp share: the comparison of each element, joined with an optional predicate.
class Test {
 public:
  Test(Instruction& it, Type type)
      : it_(it),
        type_(type),
        orders_(take_orders(it)),
        flushes_(it.take("ftz")),
        joint_(it.take_any({"and", "or", "xor"})) {
    it.require(type != predicate);
  }

  [[nodiscard]] Value of_element(int which, bool is_negated = false) const {
    Emitter& emit = it_.emit();
    const Value a = half_of(emit, it_.read(1, type_), which);
    const Value b = half_of(emit, it_.read(2, type_), which);
    const Value result = compared(emit, a, b, type_.is_half() ? f16 : type_,
                                  is_negated ? ~orders_ : orders_, flushes_);
    if (!joint_) return result;
    // Bit n of each is the result where n of the two are set.
    constexpr std::array<u32, 3> tables{0b100, 0b110, 0b010};
    return emit.rare([](u32 x, u32 y, u32 table) { return table >> ((x + y) & 3) & 1; }, result,
                     it_.read(3, predicate), emit.constant(tables.at(*joint_)));
  }

 private:
  Instruction& it_;
  Type type_;
  u32 orders_;
  bool flushes_;
  std::optional<std::size_t> joint_;
};

void decode_setp(Instruction& it) {
  const Type type = it.take_type();
  const Test test(it, type);
  const Operand& result = it.operand(0);
  const Value first = test.of_element(0);
  if (result.kind != Operand::Kind::pair) {
    it.write(first, predicate);
    return;
  }
  const Value second =
      type.kind == Type::Kind::half_pair ? test.of_element(1) : test.of_element(0, true);
  it.write(result.parts[1], second, predicate);
  it.write(result.parts[0], first, predicate);
}

void decode_set(Instruction& it) {
  const Type result = it.take_type();
  const Type type = it.take_type();
  it.require(!result.is_wide() && result != predicate);
  const Test test(it, type);
  Emitter& emit = it.emit();
  const Value truth = emit.constant(result.is_whole()  ? 0xffffffff
                                    : result.is_half() ? 0x3c00
                                                       : 0x3f800000);
  const auto element = [&](int which) {
    return emit.chosen(test.of_element(which), truth, emit.constant(0), false);
  };
  const Value low = element(0);
  it.write(type.kind == Type::Kind::half_pair ? pair_of(emit, low, element(1)) : low, result);
}

void decode_choice(Instruction& it) {
  const Type type = it.take_type();
  Emitter& emit = it.emit();
  Value condition;
  if (it.name() == "selp") {
    condition = it.read(3, predicate);
  } else {
    const Type chooser = it.take_type();
    condition = compared(emit, it.read(3, chooser), emit.constant(0), chooser, above | equal,
                         it.take("ftz"));
  }
  const Value chosen = emit.chosen(condition, it.read(1, type), it.read(2, type), type.is_wide());
  emit.mark_as(Gate::choice);
  it.write(chosen, type);
}

template <class T>
bool is_of_class(T value, u32 which) {
  // PTX counts zero as normal.
  const bool is_subnormal = std::fpclassify(value) == FP_SUBNORMAL;
  return std::array{std::isfinite(value),
                    std::isinf(value),
                    !std::isnan(value),
                    std::isnan(value),
                    std::isfinite(value) && !is_subnormal,
                    is_subnormal}[which];
}

void decode_testp(Instruction& it) {
  const Value which = it.emit().constant(
      it.take_one({"finite", "infinite", "number", "notanumber", "normal", "subnormal"}));
  const Type type = it.take_type();
  it.require(type == f32 || type == f64);
  const Value a = it.read(1, type);
  it.write(type == f32 ? it.emit().rare(is_of_class<float>, a, which)
                       : it.emit().rare(is_of_class<double>, a, which),
           predicate);
}

}  // namespace

bool decode_comparison(Instruction& it) {
  return decode_by_name(it, {{"setp", decode_setp},
                             {"set", decode_set},
                             {"selp", decode_choice},
                             {"slct", decode_choice},
                             {"testp", decode_testp}});
}

}  // namespace ks::sim
