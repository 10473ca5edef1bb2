#include "gpu/check/evidence.hpp"
#include "gpu/sim/block.hpp"

namespace ks {
namespace {

// A thread's next pixel after a mistake is the likeliest to be spoiled. Failing that, its last.
class Victims : public sim::Observer {
 public:
  explicit Victims(Evidence& evidence) : clues_(evidence.clues) {}

  void begin_block(sim::Block& block) override {
    last_written_.assign(block.launch().threads(), std::nullopt);
  }

  void access(const sim::Access& access) override {
    if (!access.region.is_output || !access.step.op.writes()) return;
    output_ = &access.region;
    sim::for_each_lane(access.lanes, [&](int lane) {
      if (output_->is_padding(access.offsets[lane])) return;
      const u32 thread = access.step.thread(lane);
      last_written_[thread] = access.offsets[lane];
      for (Clue& clue : clues_) {
        if (clue.victim == thread) settle(clue);
      }
    });
  }

  void end_block() override {
    for (Clue& clue : clues_) {
      if (clue.victim) settle(clue);
    }
  }

 private:
  void settle(Clue& clue) const {
    if (const std::optional<u32> offset = last_written_[*clue.victim])
      clue.finding.pixel = output_->rows->pixel_at(*offset);
    clue.victim.reset();
  }

  std::vector<Clue>& clues_;
  const sim::Region* output_ = nullptr;
  std::vector<std::optional<u32>> last_written_;
};

}  // namespace

std::unique_ptr<sim::Observer> watch_victims(Evidence& evidence) {
  return std::make_unique<Victims>(evidence);
}

}  // namespace ks
