#include "gpu/sim/instruction.hpp"

#include <algorithm>
#include <ranges>

#include "gpu/sim/addresses.hpp"

namespace ks::sim {

Instruction::Instruction(const Statement& statement, FunctionContext& context)
    : statement_(statement), context_(context) {
  for (const auto part : std::views::split(statement.word, '.'))
    modifiers_.emplace_back(part.begin(), part.end());
  name_ = modifiers_.front();
  modifiers_.erase(modifiers_.begin());
}

bool Instruction::take(std::string_view modifier) {
  const auto found = std::ranges::find(modifiers_, modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

std::optional<std::size_t> Instruction::take_any(
    std::initializer_list<std::string_view> modifiers) {
  for (std::size_t index = 0; const std::string_view modifier : modifiers) {
    if (take(modifier)) return index;
    ++index;
  }
  return std::nullopt;
}

std::size_t Instruction::take_one(std::initializer_list<std::string_view> modifiers) {
  const std::optional<std::size_t> index = take_any(modifiers);
  require(index.has_value());
  return *index;
}

void Instruction::drop_those_starting(std::string_view prefix) {
  std::erase_if(modifiers_,
                [&](std::string_view modifier) { return modifier.starts_with(prefix); });
}

Type Instruction::peek_type() const {
  for (const std::string_view modifier : modifiers_) {
    if (const std::optional<Type> type = type_named(modifier)) return *type;
  }
  throw Unsupported("");
}

Type Instruction::take_type() {
  const Type type = peek_type();
  modifiers_.erase(std::ranges::find(modifiers_, type, type_named));
  return type;
}

std::optional<int> Instruction::take_rounding() {
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const std::optional<std::size_t> index = take_any({"rn", "rz", "rm", "rp"});
  return index ? std::optional(modes[*index]) : std::nullopt;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it reads as the instruction's
void Instruction::require(bool is_supported) const {
  if (!is_supported) throw Unsupported("");
}

const Operand& Instruction::operand(std::size_t index) const {
  require(index < operand_count());
  return statement_.operands[index];
}

std::optional<Value> Instruction::read_special(std::string_view name) const {
  using Kind = Preset::Kind;
  Emitter& emitter = emit();
  const auto preset = [&](Kind kind, u32 value = 0) {
    return Value{emitter.preset(kind, value), emitter.constant(0).low};
  };
  constexpr std::array<std::pair<std::string_view, Kind>, 4> triples{
      {{"%tid.", Kind::thread},
       {"%ntid.", Kind::block_size},
       {"%ctaid.", Kind::block},
       {"%nctaid.", Kind::grid_size}}};
  for (const auto& [prefix, kind] : triples) {
    if (name.size() == prefix.size() + 1 && name.starts_with(prefix) && name.back() >= 'x' &&
        name.back() <= 'z')
      return preset(kind, name.back() - 'x');
  }
  if (name == "WARP_SZ") return emitter.constant(lane_count);
  if (name == "%laneid") return preset(Kind::lane);
  if (name == "%warpid") return preset(Kind::warp);
  if (name == "%dynamic_smem_size") return preset(Kind::dynamic_shared_bytes);
  if (name == "%clock" || name == "%clock64" || name == "%globaltimer") {
    const Value time = emitter.fresh();
    emitter.add(Action::clock, {time.low, time.high});
    return time;
  }
  // The lanes below, at and above this one are bits 0, 1 and 2 of a mask's place in this list.
  constexpr std::array masks{"", "%lanemask_lt", "%lanemask_eq", "%lanemask_le", "%lanemask_gt",
                             "", "%lanemask_ge"};
  const auto* mask = std::ranges::find(masks, name);
  if (mask == masks.end()) return std::nullopt;
  return emitter.rare(
      [](u32 lane, u32 parts) {
        const u32 own = 1U << lane;
        return (parts & 1) * (own - 1) | (parts >> 1 & 1) * own | (parts >> 2) * ~(2 * own - 1);
      },
      preset(Kind::lane), emitter.constant(mask - masks.begin()));
}

Value Instruction::address_of(const Symbol& symbol, u64 offset) {
  const u64 address = symbol.address + offset;
  if (symbol.kind == Symbol::Kind::parameter)
    return emit().constant(middle_of(parameter_zone) + address);
  if (symbol.kind == Symbol::Kind::fixed || symbol.kind == Symbol::Kind::shared)
    return emit().constant(address);
  if (symbol.kind == Symbol::Kind::argument) context_.names.expose_parameters();
  const Value place = emit().fresh();
  emit().add(Action::frame_address, {place.low, place.high}).offset = address;
  return place;
}

Value Instruction::read(const Operand& operand, Type type) {
  using Kind = Operand::Kind;
  if (operand.kind == Kind::integer || operand.kind == Kind::single || operand.kind == Kind::real) {
    require(operand.kind == Kind::integer || !type.is_half());
    return emit().constant(literal_bits(operand, type));
  }
  require(operand.kind == Kind::name);
  if (const std::optional<Value> special = read_special(operand.name)) return *special;
  const Symbol symbol = context_.names.symbol(operand.name);
  if (symbol.kind != Symbol::Kind::register_) return address_of(symbol, operand.bits);
  require(symbol.bits >= type.bits && operand.bits == 0 &&
          (symbol.bits == 1) == (type == predicate));
  return operand.is_negated ? emit().negated(symbol.value) : symbol.value;
}

void Instruction::write(const Operand& operand, Value value, Type type) {
  require(operand.kind == Operand::Kind::name);
  if (operand.name == "_") return;
  const Symbol symbol = context_.names.symbol(operand.name);
  require(symbol.kind == Symbol::Kind::register_ && symbol.bits >= type.bits);
  const bool is_wide = symbol.bits == 64;
  emit().move(symbol.value, is_wide ? emit().widened(value, type) : value, is_wide);
}

void Instruction::write_extended(const Operand& operand, Value value, Type type) {
  require(operand.kind == Operand::Kind::name);
  const bool fills_register =
      operand.name == "_" || context_.names.symbol(operand.name).bits == type.bits;
  write(operand, fills_register ? value : emit().extended(value, type), type);
}

bool decode_by_name(Instruction& it, Decoders decoders) {
  const auto* found = std::ranges::find(decoders, it.name(), &Decoders::value_type::first);
  if (found == decoders.end()) return false;
  found->second(it);
  return true;
}

}  // namespace ks::sim
