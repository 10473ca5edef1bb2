#include "gpu/cost/tally.hpp"

namespace ks::cost {
namespace {

constexpr std::array traffic_fields{
    &Traffic::requests,    &Traffic::lanes, &Traffic::wanted_bytes, &Traffic::units,
    &Traffic::least_units, &Traffic::lines, &Traffic::far_units,    &Traffic::waiting_requests};

bool is_short_branch(const LaunchTally& launch, u32 branch) {
  constexpr double longest = 8;
  const std::vector<sim::Op>& ops = launch.kernel->ops;
  const u32 join = ops[branch].join;
  if (ops[branch].action != sim::Action::branch || join <= branch) return false;
  double instructions = -launch.ops[branch].cost.instructions;
  for (u32 i = branch; i < join; ++i) {
    const sim::Op& op = ops[i];
    const bool turns = op.action == sim::Action::jump || op.action == sim::Action::branch;
    instructions += launch.ops[i].cost.instructions;
    if (instructions > longest || (turns && (op.target <= i || op.target > join)) ||
        (op.action >= sim::Action::call && op.action <= sim::Action::meet))
      return false;
  }
  return true;
}

}  // namespace

Traffic& Traffic::operator+=(const Traffic& more) {
  for (const auto field : traffic_fields) this->*field += more.*field;
  return *this;
}

Traffic& Traffic::operator*=(double factor) {
  for (const auto field : traffic_fields) this->*field *= factor;
  return *this;
}

OpTally& OpTally::operator*=(double factor) {
  for (double* count : {&executions, &lanes, &partings}) *count *= factor;
  for (Traffic* traffic : {&global, &shared, &local}) *traffic *= factor;
  return *this;
}

double LaunchTally::instructions() const {
  double sum = 0;
  for (const OpTally& op : ops) sum += op.instructions();
  return sum;
}

void predicate_short_branches(LaunchTally& launch) {
  const sim::Kernel& kernel = *launch.kernel;
  for (u32 branch = 0; branch < launch.ops.size(); ++branch) {
    if (launch.ops[branch].is_predicated || !is_short_branch(launch, branch)) continue;
    const OpTally all = launch.ops[branch];
    for (u32 i = branch; i < kernel.ops[branch].join; ++i) {
      OpTally& op = launch.ops[i];
      op.is_predicated = true;
      op.executions = all.executions;
      op.lanes = all.lanes;
      op.partings = 0;
      // An instruction with a guard of its own is a branch too, which carries its cost.
      if (kernel.statements[kernel.ops[i].statement].text.find("bra") != std::string::npos)
        op.cost = {};
    }
  }
}

}  // namespace ks::cost
