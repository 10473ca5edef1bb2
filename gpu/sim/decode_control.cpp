// Branches and calls.
#include "gpu/sim/addresses.hpp"
#include "gpu/sim/instruction.hpp"

namespace ks::sim {
namespace {

template <class Move>
void for_each_word(FunctionContext& context, std::span<const Symbol> variables, Move move) {
  std::vector<Slot>& conduit = context.conduits.arguments;
  for (std::size_t word = 0; const Symbol& variable : variables) {
    for (u64 byte = 0; byte < variable.bytes; byte += 4, ++word) {
      if (word == conduit.size()) conduit.push_back(context.emitter.new_slot());
      move(context.emitter, conduit[word], variable.address + byte);
    }
  }
}

std::vector<Symbol> arguments_in(Instruction& it, std::size_t operand) {
  std::vector<Symbol> symbols;
  if (operand >= it.operand_count() || it.operand(operand).kind != Operand::Kind::list)
    return symbols;
  for (const Operand& part : it.operand(operand).parts) {
    symbols.push_back(it.context().names.symbol(part.name));
    it.require(symbols.back().kind == Symbol::Kind::argument);
  }
  return symbols;
}

Value are_equal(Emitter& emit, Value value, u64 constant) {
  return emit.rare([](u64 x, u64 y) { return x == y; }, value, emit.constant(constant));
}

// Compares the pointer with each function that takes as many arguments.
void call_through(Instruction& it, Value pointer, std::size_t argument_count) {
  Emitter& emit = it.emit();
  ModuleNames& module = it.context().module;
  const u32 done = emit.new_label();
  for (const auto& [name, function] : module.module().functions) {
    if (function.is_entry || !function.body || function.parameters.size() != argument_count)
      continue;
    const u32 routine = module.routine(name);
    const u32 next = emit.new_label();
    emit.branch(are_equal(emit, pointer, middle_of(function_zone) + routine), false, next);
    emit.add(Action::call).target = routine;
    emit.jump(done);
    emit.place(next);
  }
  emit.add(Action::wild_call);
  emit.place(done);
}

void decode_call(Instruction& it) {
  it.take("uni");
  FunctionContext& context = it.context();
  const std::size_t callee = it.operand(0).kind == Operand::Kind::list ? 1 : 0;
  const std::string_view name = it.operand(callee).name;
  const std::vector<Symbol> arguments = arguments_in(it, callee + 1);
  send(context, arguments);
  const std::vector<Slot>& words = context.conduits.arguments;
  if (name == "vprintf" || name == "__assertfail") {
    it.require(words.size() >= 4);
    it.emit().add(name == "vprintf" ? Action::print : Action::assertion, {words[0]},
                  {words[0], words[1], words[2], words[3]});
  } else if (context.module.module().functions.contains(name)) {
    const u32 routine = context.module.routine(name);
    it.emit().add(Action::call).target = routine;
  } else {
    call_through(it, it.read(callee, b64), arguments.size());
  }
  receive(context, arguments_in(it, 0));
}

void decode_branch_table(Instruction& it) {
  it.require(it.take("idx"));
  it.take("uni");
  Emitter& emit = it.emit();
  const FunctionNames& names = it.context().names;
  const Value index = emit.widened(it.read(0, b32), b32);
  for (u64 i = 0; const Operand& target : names.branch_targets(it.operand(1).name).operands)
    emit.branch(are_equal(emit, index, i++), true, names.label(target.name));
  emit.add(Action::trap);
}

void decode_jump(Instruction& it) {
  it.take("uni");
  const FunctionContext& context = it.context();
  if (it.name() == "bra") {
    it.emit().jump(context.names.label(it.operand(0).name));
  } else if (it.name() == "exit" || context.function.is_entry) {
    it.emit().add(Action::exit);
  } else {
    it.emit().jump(context.return_label);
  }
}

}  // namespace

void send(FunctionContext& context, std::span<const Symbol> variables) {
  for_each_word(context, variables, load_from_frame);
}

void receive(FunctionContext& context, std::span<const Symbol> variables) {
  for_each_word(context, variables, store_in_frame);
}

bool decode_control(Instruction& it) {
  return decode_by_name(it, {{"bra", decode_jump},
                             {"ret", decode_jump},
                             {"exit", decode_jump},
                             {"call", decode_call},
                             {"brx", decode_branch_table},
                             {"trap", [](Instruction& trap) { trap.emit().add(Action::trap); }},
                             {"nanosleep", [](Instruction& sleep) { sleep.take_type(); }}});
}

}  // namespace ks::sim
