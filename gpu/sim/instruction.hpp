#pragma once

#include "gpu/sim/names.hpp"

namespace ks::sim {

// Slots that carry values between instructions, lanes and functions.
struct Conduits {
  Value carry;
  Value exchange;  // what each lane offers to a shuffle or vote
  std::vector<Slot> arguments;
};

// What the instructions of one function share while it is decoded.
struct FunctionContext {
  const Function& function;
  Emitter& emitter;
  ModuleNames& module;
  FunctionNames& names;
  Conduits& conduits;
  u32 return_label;
};

// One PTX instruction, while it is turned into operations. Each decoder takes the modifiers that it
// implements, and one that is left over refuses the instruction. All this throws Unsupported.
class Instruction {
 public:
  Instruction(const Statement& statement, FunctionContext& context);

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] FunctionContext& context() const { return context_; }
  [[nodiscard]] Emitter& emit() const { return context_.emitter; }

  bool take(std::string_view modifier);
  // The index of the one that it has.
  std::optional<std::size_t> take_any(std::initializer_list<std::string_view> modifiers);
  std::size_t take_one(std::initializer_list<std::string_view> modifiers);
  void drop_those_starting(std::string_view prefix);
  // Types come in the order in which they are written.
  Type take_type();
  [[nodiscard]] Type peek_type() const;
  // .rn, .rz, .rm or .rp, for fesetround.
  std::optional<int> take_rounding();
  void require(bool is_supported) const;
  [[nodiscard]] bool is_fully_taken() const { return modifiers_.empty(); }

  [[nodiscard]] u64 used_bytes() const { return statement_.used_bytes; }
  [[nodiscard]] std::size_t operand_count() const { return statement_.operands.size(); }
  [[nodiscard]] const Operand& operand(std::size_t index) const;

  Value read(const Operand& operand, Type type);
  Value read(std::size_t index, Type type) { return read(operand(index), type); }
  // A whole number of under 32 bits comes extended.
  Value read_extended(std::size_t index, Type type) {
    return emit().extended(read(index, type), type);
  }
  // Into a register, which may be wider than the type.
  void write(const Operand& operand, Value value, Type type);
  void write(Value value, Type type) { write(operand(0), value, type); }
  // The same where the bits above a narrow type's are meant to be set too.
  void write_extended(const Operand& operand, Value value, Type type);
  Value address_of(const Symbol& symbol, u64 offset);

 private:
  [[nodiscard]] std::optional<Value> read_special(std::string_view name) const;

  const Statement& statement_;
  FunctionContext& context_;
  std::string_view name_;
  std::vector<std::string_view> modifiers_;
};

// Each of these decodes the instructions of one family, and returns false for any other.
bool decode_arithmetic(Instruction& it);
bool decode_bits(Instruction& it);
bool decode_packed(Instruction& it);
bool decode_real(Instruction& it);
bool decode_comparison(Instruction& it);
bool decode_conversion(Instruction& it);
bool decode_access(Instruction& it);
bool decode_collective(Instruction& it);
bool decode_control(Instruction& it);

using Decoder = void (*)(Instruction&);
using Decoders = std::initializer_list<std::pair<std::string_view, Decoder>>;
bool decode_by_name(Instruction& it, Decoders decoders);

// Calls `function` with a zero of the C++ type in which a whole number of this type is computed.
template <class Function>
Value with_whole_type(Type type, Function function) {
  if (type.is_wide()) return type.is_signed() ? function(i64{}) : function(u64{});
  return type.is_signed() ? function(i32{}) : function(u32{});
}

// Move a word between a slot and the frame.
void load_from_frame(Emitter& emitter, Slot slot, u64 offset);
void store_in_frame(Emitter& emitter, Slot slot, u64 offset);

// A function's arguments and results travel in the conduits, a word at a time.
void send(FunctionContext& context, std::span<const Symbol> variables);
void receive(FunctionContext& context, std::span<const Symbol> variables);

}  // namespace ks::sim
