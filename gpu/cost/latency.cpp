#include "gpu/cost/latency.hpp"

#include <algorithm>

namespace ks::cost {
namespace {

using sim::Action;

// From an operation's start until its result can be used.
double latency_of(const OpTally& op, Action action, double miss_cycles) {
  constexpr double arithmetic = 4.5;
  constexpr double near_memory = 32;
  constexpr double texture_unit = 60;
  if (op.requests() > 0) {
    const double waits = op.global.waiting_requests / op.requests();
    const double pieces = (op.global.lines + op.shared.units + op.local.lines) / op.requests();
    return near_memory + 2 * pieces + waits * (miss_cycles - near_memory) +
           (action == Action::texture ? texture_unit : 0);
  }
  const bool is_slow = op.cost.unit == Unit::special || op.cost.unit == Unit::exchange;
  return arithmetic * op.cost.instructions + (is_slow ? 18 : 0);
}

// A stretch of code within which ptxas orders the instructions as it likes, but for loads, which it
// cannot move above a store to the same kind of memory.
class Stretch {
 public:
  explicit Stretch(u32 slots) : ready_(slots) {}

  void add(const sim::Op& what, const OpTally& op, double latency) {
    double start = start_;
    for (const sim::Slot slot : what.ins()) start = std::max(start, ready_[slot]);
    if (op.requests() > 0) {
      double& last_store = last_store_[op.global.requests > 0 ? 0 : 1];
      if (!op.cost.is_read_only) start = std::max(start, last_store);
      if (what.writes()) last_store = start;
    }
    for (const sim::Slot slot : what.outs()) ready_[slot] = start + latency;
    end_ = std::max(end_, start);
    instructions_ += op.cost.instructions;
  }

  // Returns its length. Results that are still on their way are waited for where they are used.
  double finish() {
    constexpr double branch_cycles = 12;
    constexpr double cycles_per_instruction = 2;
    // A warp issues in order, so only some of its instructions go out while it waits.
    const double waiting = end_ - start_;
    const double issuing = cycles_per_instruction * instructions_;
    const double length =
        std::max(waiting, issuing) + std::min(waiting, issuing) / 2 + branch_cycles;
    end_ = start_ += length;
    instructions_ = 0;
    return length;
  }

 private:
  std::vector<double> ready_;  // by slot
  std::array<double, 2> last_store_{};
  double start_ = 0;
  double end_ = 0;
  double instructions_ = 0;
};

}  // namespace

double cycles_alone(const LaunchTally& launch, double miss_cycles) {
  const std::vector<sim::Op>& ops = launch.kernel->ops;
  Stretch stretch(launch.kernel->slot_count);
  double cycles = 0;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const OpTally& op = launch.ops[i];
    if (op.executions == 0) continue;
    const Action action = ops[i].action;
    stretch.add(ops[i], op, latency_of(op, action, miss_cycles));
    const bool turns = action >= Action::jump && action <= Action::barrier && !op.is_predicated;
    if (turns || i + 1 == ops.size() || launch.ops[i + 1].executions != op.executions)
      cycles += op.executions * stretch.finish();
  }
  return cycles / launch.warps();
}

}  // namespace ks::cost
