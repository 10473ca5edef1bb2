#include "gpu/cost/repeats.hpp"

#include <map>

namespace ks::cost {
namespace {

// Value numbering: slots that hold the same value get the same number.
class Numbering {
 public:
  explicit Numbering(u32 slots) : numbers_(slots) { forget(); }

  void forget() {
    for (u64& number : numbers_) number = next_++;
    known_.clear();
  }

  // Returns whether the operation gives what an earlier one gave.
  bool follow(const sim::Op& op, bool is_local) {
    const bool is_pure = op.action == sim::Action::compute || op.action == sim::Action::texture;
    std::vector<u64> key{op.offset};
    if (is_pure)
      key = {std::bit_cast<u64>(op.compute), std::bit_cast<u64>(op.for_one_lane), op.offset};
    std::vector<u64> results;
    // A local access is known by its address, and a store says what a load from there will give.
    for (int i = 0; const sim::Slot slot : op.ins())
      (is_local && i++ >= 2 ? results : key).push_back(numbers_[slot]);
    if (is_local && op.writes()) known_[key] = results;

    const auto earlier = is_pure || is_local ? known_.find(key) : known_.end();
    const bool repeats = earlier != known_.end() && earlier->second.size() == op.out_count;
    results.clear();
    for (std::size_t i = 0; const sim::Slot slot : op.outs())
      results.push_back(numbers_[slot] = repeats ? earlier->second[i++] : next_++);
    if (is_pure) known_[key] = results;
    return is_pure && repeats;
  }

 private:
  std::vector<u64> numbers_;  // by slot
  std::map<std::vector<u64>, std::vector<u64>> known_;
  u64 next_ = 0;
};

}  // namespace

std::vector<bool> repeats_without_local_memory(const sim::Kernel& kernel) {
  std::vector<bool> is_target(kernel.ops.size() + 1);
  for (const sim::Op& op : kernel.ops) {
    if (op.action == sim::Action::jump || op.action == sim::Action::branch)
      is_target[op.target] = true;
  }
  Numbering numbering(kernel.slot_count);
  std::vector<bool> repeats;
  for (const sim::Op& op : kernel.ops) {
    if (is_target[repeats.size()]) numbering.forget();
    const bool is_access = op.action == sim::Action::load || op.action == sim::Action::store;
    repeats.push_back(numbering.follow(
        op, is_access && kernel.statements[op.statement].text.find(".local") != std::string::npos));
  }
  return repeats;
}

}  // namespace ks::cost
