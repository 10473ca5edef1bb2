// Barriers, shuffles and votes. Each lane puts its value into the exchange slots, the lanes meet,
// and the operation straight after the meeting reads the others' values.
#include "gpu/sim/instruction.hpp"

namespace ks::sim {
namespace {

// Returns the slot that names, for each lane, those that came.
Slot meet(Instruction& it, Meeting meeting, std::size_t mask_operand) {
  it.require(it.take("sync"));
  const Slot came = it.emit().new_slot();
  it.emit().add(Action::meet, {came}, {it.read(mask_operand, b32).low}).meeting = meeting;
  return came;
}

Value offer(Instruction& it, Type type) {
  const Value exchange = it.context().conduits.exchange;
  const Value value = it.read(1, type);
  it.emit().move(exchange, type.is_wide() ? value : Value{value.low, it.emit().constant(0).low},
                 true);
  return exchange;
}

// For `d` or `d|p`, from a result whose high slot is the predicate.
void write_with_predicate(Instruction& it, Value result) {
  const Operand& to = it.operand(0);
  if (to.kind == Operand::Kind::pair) it.write(to.parts[1], {result.high}, predicate);
  it.write(to.kind == Operand::Kind::pair ? to.parts[0] : to, {result.low}, b32);
}

enum class Shuffle : u8 { up, down, butterfly, index };

// In: the values, the lane or distance, the segments and their limit, and the lanes that came.
template <Shuffle Mode>
void shuffle(const Op& op, Lanes* registers, LaneMask lanes) {
  const Lanes values = registers[op.in[0]];
  for_each_lane(lanes, [&](int lane) {
    const int step = registers[op.in[1]][lane] & 31;
    const u32 shape = registers[op.in[2]][lane];
    const int segment = shape >> 8 & 31;
    const int limit = (lane & segment) | (shape & 31 & ~segment);
    const int from = Mode == Shuffle::up          ? lane - step
                     : Mode == Shuffle::down      ? lane + step
                     : Mode == Shuffle::butterfly ? lane ^ step
                                                  : (lane & segment) | (step & ~segment);
    const bool is_inside = Mode == Shuffle::up ? from >= limit : from <= limit;
    const int source = is_inside ? from : lane;
    // PTX leaves the value of an absent lane open.
    registers[op.out[0]][lane] =
        (registers[op.in[3]][lane] >> source & 1) != 0 ? values[source] : 0;
    registers[op.out[1]][lane] = is_inside ? 1 : 0;
  });
}

void decode_shuffle(Instruction& it) {
  constexpr std::array<Compute, 4> modes{shuffle<Shuffle::up>, shuffle<Shuffle::down>,
                                         shuffle<Shuffle::butterfly>, shuffle<Shuffle::index>};
  const Compute mode = modes.at(it.take_one({"up", "down", "bfly", "idx"}));
  it.require(it.take_type() == b32);
  const Value step = it.read(2, b32);
  const Value shape = it.read(3, b32);
  const Value values = offer(it, b32);
  const Slot came = meet(it, Meeting::shuffle, 4);
  const Value result = it.emit().fresh();
  it.emit()
      .add(Action::compute, {result.low, result.high}, {values.low, step.low, shape.low, came})
      .compute = mode;
  write_with_predicate(it, result);
}

void ballot(const Op& op, Lanes* registers, LaneMask lanes) {
  const LaneMask ayes = nonzero_lanes(registers[op.in[0]]);
  for_each_lane(lanes,
                [&](int lane) { registers[op.out[0]][lane] = ayes & registers[op.in[1]][lane]; });
}

void decode_vote(Instruction& it) {
  const std::size_t mode = it.take_one({"ballot", "all", "any", "uni"});
  it.require(it.take_type() == (mode == 0 ? b32 : predicate));
  Emitter& emit = it.emit();
  const Value votes = offer(it, predicate);
  const Slot came = meet(it, Meeting::vote, 2);
  const Value ayes = emit.fresh();
  emit.add(Action::compute, {ayes.low}, {votes.low, came}).compute = ballot;
  if (mode == 0) {
    it.write(ayes, b32);
    return;
  }
  const auto outcome = [](u32 set, u32 all, u32 which) {
    return which == 2 ? set != 0 : set == all || (which == 3 && set == 0);
  };
  it.write(emit.rare(outcome, ayes, Value{came}, emit.constant(mode)), predicate);
}

void lanes_alike(const Op& op, Lanes* registers, LaneMask lanes) {
  const auto value = [&](int lane) { return value_in<u64>(registers, op.in.data(), lane); };
  for_each_lane(lanes, [&](int lane) {
    LaneMask alike = 0;
    for_each_lane(registers[op.in[2]][lane],
                  [&](int other) { alike |= value(other) == value(lane) ? 1U << other : 0; });
    registers[op.out[0]][lane] = alike;
  });
}

void decode_match(Instruction& it) {
  const bool wants_all = it.take_one({"any", "all"}) == 1;
  Emitter& emit = it.emit();
  const Value values = offer(it, it.take_type());
  const Slot came = meet(it, Meeting::match, 2);
  const Value alike = emit.fresh();
  emit.add(Action::compute, {alike.low}, {values.low, values.high, came}).compute = lanes_alike;
  if (!wants_all) {
    it.write(alike, b32);
    return;
  }
  write_with_predicate(
      it, emit.rare([](u32 same, u32 all) { return same == all ? Halves{all, 1} : Halves{}; },
                    alike, Value{came}));
}

void decode_activemask(Instruction& it) {
  it.require(it.take_type() == b32);
  const Value mask = it.emit().fresh();
  it.emit().add(Action::compute, {mask.low}).compute = [](const Op& op, Lanes* registers,
                                                          LaneMask lanes) {
    for_each_lane(lanes, [&](int lane) { registers[op.out[0]][lane] = lanes; });
  };
  it.write(mask, b32);
}

// A barrier for only some of a block's threads has one more operand, and is refused.
void decode_barrier(Instruction& it) {
  Emitter& emit = it.emit();
  if (it.take("warp")) {
    meet(it, Meeting::warp_barrier, 0);
    return;
  }
  it.take("cta");
  it.take("aligned");
  if (it.take_one({"sync", "red"}) == 0) {
    it.require(it.operand_count() == 1);
    emit.add(Action::barrier);
    return;
  }
  it.require(it.operand_count() == 3);
  const std::size_t reduction = it.take_one({"popc", "and", "or"});
  const Type type = it.take_type();
  const Value counts = emit.fresh();
  emit.add(Action::barrier, {counts.low, counts.high}, {it.read(2, predicate).low});
  const auto reduced = [](Halves count, u32 which) {
    return which == 0 ? count.low
                      : static_cast<u32>(which == 1 ? count.low == count.high : count.low > 0);
  };
  it.write(emit.rare(reduced, counts, emit.constant(reduction)), type);
}

}  // namespace

bool decode_collective(Instruction& it) {
  return decode_by_name(it, {{"shfl", decode_shuffle},
                             {"vote", decode_vote},
                             {"match", decode_match},
                             {"activemask", decode_activemask},
                             {"bar", decode_barrier},
                             {"barrier", decode_barrier}});
}

}  // namespace ks::sim
