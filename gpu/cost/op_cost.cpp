#include "gpu/cost/op_cost.hpp"

#include <algorithm>

#include "gpu/cost/addresses.hpp"
#include "gpu/cost/repeats.hpp"

namespace ks::cost {
namespace {

// "mad.lo.s32 %r1, %r2, 4, %r3", taken apart.
class Words {
 public:
  explicit Words(std::string_view text) {
    if (text.starts_with('@')) text.remove_prefix(text.find(' ') + 1);
    word_ = text.substr(0, text.find(' '));
    last_operand_ = text.substr(text.find_last_of(" ,") + 1);
  }

  [[nodiscard]] bool is(std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, word_.substr(0, word_.find('.'))) > 0;
  }
  [[nodiscard]] bool has(std::string_view part) const {
    return word_.find(part) != std::string_view::npos;
  }
  [[nodiscard]] bool is_real() const { return has(".f16") || has(".f32") || has(".f64"); }
  [[nodiscard]] bool is_wide() const { return word_.ends_with("64"); }
  [[nodiscard]] bool ends_in_number() const {
    return last_operand_.find_first_of("-0123456789") == 0;
  }
  [[nodiscard]] bool ends_in_one() const { return last_operand_ == "1"; }
  [[nodiscard]] bool reads_index() const { return last_operand_.find("id") != std::string::npos; }

 private:
  std::string_view word_;
  std::string_view last_operand_;
};

OpCost on(Unit unit, double instructions) {
  return {instructions, unit, instructions};
}

OpCost double_cost(const Words& it) {
  if (it.is({"div", "sqrt", "rcp", "rsqrt"}) && !it.has(".approx")) return {18, Unit::fp64, 8};
  if (it.is({"neg", "abs"})) return {0.2};
  // A constant of 64 bits has to be moved into registers first.
  return {it.ends_in_number() ? 1.5 : 1, Unit::fp64, it.is({"cvt"}) ? 4.0 : 1};
}

OpCost single_cost(const Words& it) {
  if (it.is({"div", "sqrt", "rcp", "rsqrt", "ex2", "lg2", "sin", "cos", "tanh"}))
    return {it.has(".approx") ? 2.0 : 10, Unit::special, 1};
  if (it.is({"cvt"}))
    return on(it.has(".rn.f32") || it.has(".sat") ? Unit::integer : Unit::special, 1);
  if (it.is({"neg", "abs"})) return {0.2};
  return on(it.is({"setp", "set", "min", "max"}) ? Unit::integer : Unit::other, 1);
}

OpCost whole_cost(const Words& it) {
  if (it.is({"div", "rem"})) {
    if (it.ends_in_number()) return on(Unit::integer, it.is_wide() ? 8 : 3);
    return {it.is_wide() ? 70.0 : 17, Unit::integer, it.is_wide() ? 40.0 : 10, true};
  }
  if (it.is({"cvt"})) return on(Unit::integer, 0.3);
  if (it.has(".pred")) return on(Unit::integer, 0.2);
  if (it.is({"mul", "mad"})) return {it.has(".wide") ? 0.5 : it.is_wide() ? 3 : 1};
  if (it.is({"popc", "clz", "brev", "bfind"})) return on(Unit::special, 1);
  if (it.is_wide()) return {1.5, Unit::integer, 1};
  // Sums and logic take three operands on a GPU, and sums may go to the multiplier.
  if (it.is({"add", "sub", "shl"})) return {0.8, Unit::integer, 0.4};
  return on(Unit::integer, it.is({"and", "or", "xor", "not"}) ? 0.7 : 1);
}

OpCost cost_of(const Words& it) {
  if (it.is({"cvta", ""})) return {};
  if (it.is({"ld", "st"}) && it.has(".param")) return {0.5};
  if (it.is({"mov"})) return {it.reads_index() ? 0.9 : it.is_wide() && it.is_real() ? 1 : 0.3};
  if (it.is({"shfl", "vote", "match"})) return on(Unit::exchange, 1);
  // A branch at which lanes may part comes with instructions that bring them together again.
  if (it.is({"bra"})) return {it.has(".uni") ? 1 : 1.7};
  if (it.is({"ld", "ldu", "st", "atom", "red", "tex", "brx", "ret", "exit", "call", "bar",
             "barrier", "membar", "fence"}))
    return {1};
  if (it.is({"selp"})) return on(Unit::integer, it.is_wide() ? 2 : 1);
  if (it.has(".f64")) return double_cost(it);
  return it.is_real() ? single_cost(it) : whole_cost(it);
}

double turn_cost_of(const Words& it, const sim::Kernel& kernel, u32 op) {
  if (it.is_real()) return it.has(".shared") ? 6 : 1;
  if (it.has(".shared.add") && it.ends_in_one()) return 0;
  const bool can_combine = !it.has(".cas") && !it.has(".exch");
  return can_combine && !address_work_of(kernel, {&op, 1}).varies ? 0 : 1;
}

}  // namespace

std::vector<OpCost> costs_of(const sim::Kernel& kernel) {
  const bool has_local_memory = !kernel.machine_code || kernel.machine_code->local_accesses > 0;
  const bool loses_frames =
      !has_local_memory && std::ranges::any_of(kernel.routines, &sim::Routine::local_bytes);
  const std::vector<bool> repeats =
      loses_frames ? repeats_without_local_memory(kernel) : std::vector<bool>(kernel.ops.size());
  std::vector<OpCost> costs;
  costs.reserve(kernel.ops.size());
  for (const sim::Op& op : kernel.ops) {
    const Words it(kernel.statements[op.statement].text);
    const bool is_removed = (loses_frames && it.has(".local")) || repeats[costs.size()];
    OpCost& cost =
        costs.emplace_back(op.starts_instruction && !is_removed ? cost_of(it) : OpCost{});
    cost.is_double = it.has(".f64");
    cost.is_read_only = it.has(".nc") || op.action == sim::Action::texture;
    if (op.action == sim::Action::atomic)
      cost.turn_cost = turn_cost_of(it, kernel, costs.size() - 1);
    cost.is_uncounted =
        is_removed || op.is_in_frame || op.is_repeat || it.has(".const") || it.has(".param");
  }
  return costs;
}

}  // namespace ks::cost
