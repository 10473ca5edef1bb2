// Data races: two threads touch one byte, one of them writes, and nothing orders them.
#include <algorithm>
#include <format>
#include <set>

#include "gpu/explain/evidence.hpp"
#include "gpu/explain/ordering.hpp"
#include "gpu/sim/block.hpp"

namespace ks {
namespace {

enum class Touch : u8 { write, read, fresh_read, atomic };

constexpr std::array every_touch{Touch::write, Touch::read, Touch::fresh_read, Touch::atomic};

Touch touch_of(const sim::Op& op) {
  if (op.writes()) return op.strength == sim::Strength::atomic ? Touch::atomic : Touch::write;
  return op.strength == sim::Strength::plain ? Touch::read : Touch::fresh_read;
}

bool can_race(Touch a, Touch b) {
  return a == Touch::write || b == Touch::write || (a == Touch::atomic && b == Touch::read) ||
         (a == Touch::read && b == Touch::atomic);
}

struct Mark {
  u32 moment = 0;  // 0 for none
  u32 thread : 10 = 0;
  u32 site : 22 = 0;
};

// Who has touched each cell of a region. Two marks for each kind of touch are enough: a thread that
// is ordered after one of two unordered marks, as their owner is, still meets the other.
struct History {
  u32 cell_bytes = sim::widest_access;  // shrinks to the narrowest access
  std::array<std::array<std::vector<Mark>, 2>, every_touch.size()> marks;  // empty until needed

  std::array<std::vector<Mark>, 2>& of(Touch touch) {
    return marks[static_cast<std::size_t>(touch)];
  }

  void narrow_to(u32 bytes) {
    for (auto& both : marks) {
      for (std::vector<Mark>& wide : both) {
        std::vector<Mark> narrow(wide.size() * (cell_bytes / bytes));
        for (std::size_t i = 0; i < narrow.size(); ++i) narrow[i] = wide[i / (cell_bytes / bytes)];
        wide = std::move(narrow);
      }
    }
    cell_bytes = bytes;
  }
};

class Races : public sim::Observer {
 public:
  Races(Evidence& evidence, bool is_in_order) : clues_(evidence.clues), is_in_order_(is_in_order) {}

  void begin_block(sim::Block& block) override {
    order_.begin_block(ceil_div<u32>(block.launch().threads(), sim::lane_count));
    last_barrier_ = nullptr;
  }
  void block_barrier(const sim::Op& barrier) override {
    order_.block_barrier();
    last_barrier_ = &barrier;
  }
  void warp_barrier(const sim::Warp& warp, sim::LaneMask lanes) override {
    order_.warp_barrier(warp.index, lanes);
  }
  void fence(const sim::Warp& warp) override { order_.release(warp.index); }

  void access(const sim::Access& access) override {
    const sim::Region& region = access.region;
    const bool is_shared = region.kind == sim::Region::Kind::shared;
    if (region.is_read_only || region.kind == sim::Region::Kind::local ||
        (!is_shared && !is_in_order_))
      return;
    if (access.step.op.is_speculative) return;
    History& history = histories_[&region];
    const u32 unused = access.step.op.unused_bytes;
    const u32 finest = unused != 0 ? access.word_bytes : access.bytes();
    if (finest < history.cell_bytes) history.narrow_to(finest);
    const Touch touch = touch_of(access.step.op);
    // A volatile read of a flag that atomics write is how a thread waits for another.
    if (touch == Touch::atomic ||
        (touch == Touch::fresh_read && !history.of(Touch::atomic)[0].empty()))
      order_.acquire(access.step.warp.index);

    std::vector<Mark>& firsts = history.of(touch)[0];
    if (firsts.empty())
      firsts.resize(round_up(region.size, sim::widest_access) / history.cell_bytes);
    rivals_.clear();
    for (const Touch other : every_touch) {
      for (const std::vector<Mark>& marks : history.of(other)) {
        if (can_race(touch, other) && (!marks.empty() || other == touch))
          rivals_.emplace_back(other, &marks);
      }
    }
    const int shift = std::countr_zero(history.cell_bytes);
    sim::for_each_lane(access.lanes, [&](int lane) {
      const u32 first = access.offsets[lane] >> shift;
      for (u32 cell = 0; cell < access.bytes() >> shift; ++cell) {
        if ((unused >> (cell << shift) & 1) == 0)
          touch_cell(access, history, touch, lane, first + cell);
      }
    });
  }

 private:
  // Shared memory starts afresh with each block.
  [[nodiscard]] bool is_unordered(const Mark& mark, u32 thread, const sim::Region& region) const {
    if (mark.moment == 0 ||
        (region.kind == sim::Region::Kind::shared && !order_.is_in_this_block(mark.moment)))
      return false;
    return !order_.is_ordered(mark.moment, mark.thread, thread);
  }

  void touch_cell(const sim::Access& access, History& history, Touch touch, int lane, u32 cell) {
    const u32 thread = access.step.thread(lane);
    for (const auto& [other, marks] : rivals_) {
      if (marks->empty() || !is_unordered((*marks)[cell], thread, access.region)) continue;
      const bool are_writes = touch == Touch::write && other == Touch::write;
      if (!are_writes ||
          !writes_same_value(access, lane, cell * history.cell_bytes, history.cell_bytes))
        report(access, lane, (*marks)[cell], other, cell * history.cell_bytes);
    }
    auto& [firsts, seconds] = history.of(touch);
    const bool keeps_first = is_unordered(firsts[cell], thread, access.region);
    if (keeps_first && seconds.empty()) seconds.resize(firsts.size());
    (keeps_first ? seconds : firsts)[cell] = {order_.now(), thread & 0x3ff,
                                              access.step.op.site & 0x3fffff};
  }

  // As what is there already, or as what an earlier lane of the same store is about to put there.
  static bool writes_same_value(const sim::Access& access, int lane, u32 start, u32 count) {
    const sim::Lanes* registers = access.step.warp.registers.data();
    const u32 offset = access.offsets[lane];
    int earlier = 0;
    while ((access.lanes >> earlier & 1) == 0 || access.offsets[earlier] != offset) ++earlier;
    for (u32 byte = start; byte < start + count; ++byte) {
      const u8 there = earlier < lane ? access.stored_byte(registers, earlier, byte - offset)
                                      : static_cast<u8>(access.region.contents.bytes[byte]);
      if (there != access.stored_byte(registers, lane, byte - offset)) return false;
    }
    return true;
  }

  void report(const sim::Access& access, int lane, const Mark& mark, Touch marked, u32 offset) {
    if (!is_in_order_) throw sim::NeedsOrder{};
    const sim::Region& region = access.region;
    if (!reported_.insert({&region, access.step.op.site, mark.site, last_barrier_}).second) return;
    const sim::KernelLaunch& launch = access.step.block.launch();
    const sim::Witness later = access.step.witness(lane);
    sim::Witness earlier{
        launch.kernel.sites[mark.site],
        sim::index_within(access.step.block.index() - order_.blocks_since(mark.moment),
                          launch.grid_size),
        sim::index_within(mark.thread, launch.block_size), mark.thread};
    if (earlier.trail.empty()) earlier.trail = later.trail;

    Clue clue{finding_at(Finding::Kind::race, earlier, ""), region.name,
              region.kind == sim::Region::Kind::shared, last_barrier_};
    if (!later.trail.empty()) clue.finding.other_place = later.trail.front();
    const Touch touch = touch_of(access.step.op);
    clue.finding.message = describe(clue.finding, earlier, marked, later, touch, region, offset);
    if (region.is_output && !region.is_padding(offset)) {
      clue.finding.pixel = region.rows->pixel_at(offset);
    } else {
      const bool earlier_reads = marked == Touch::read || marked == Touch::fresh_read;
      clue.victim = earlier_reads && earlier.block == later.block ? earlier.thread_in_block
                                                                  : later.thread_in_block;
    }
    clues_.push_back(std::move(clue));
  }

  static std::string describe(const Finding& finding, const sim::Witness& earlier, Touch marked,
                              const sim::Witness& later, Touch touch, const sim::Region& region,
                              u32 offset) {
    const auto verb = [](Touch how) {
      return how == Touch::write ? "writes" : how == Touch::atomic ? "atomically updates" : "reads";
    };
    const bool share_block = earlier.block == later.block;
    const bool share_warp = share_block && earlier.thread_in_block / sim::lane_count ==
                                               later.thread_in_block / sim::lane_count;
    std::string where = std::format("byte {} of {}", offset, region.name);
    if (region.is_output && !region.is_padding(offset)) {
      const auto [x, y] = region.rows->pixel_at(offset);
      where = std::format("({}, {}) of {}", x, y, region.name);
    }
    const std::string second = sim::thread_text(later);
    const bool is_same_line = finding.other_place.value_or(finding.place) == finding.place;
    const bool overwrites = marked == Touch::write && touch == Touch::write;
    const char* remedy =
        !share_block
            ? "No barrier can order two blocks: use an atomic, or give each place to one thread."
        : overwrites   ? "Use an atomic, give each place to one thread, or put __syncthreads() "
                         "between the two."
        : is_same_line ? "If threads update one place, use an atomic; if each has its own, read "
                         "into a variable, wait at a barrier, and then write."
        : share_warp ? "Put __syncthreads() between the two, or __syncwarp() if only lanes of one "
                       "warp share it: they need not run in step."
                     : "Put __syncthreads() between the two; in a loop, also before the next round "
                       "overwrites what this one reads.";
    return std::format(
        "{} {} {} here, and {} {} {} {}, with no barrier between them. Either may come first, so "
        "the result can change from run to run. {}",
        subject_text(earlier), verb(marked), where,
        share_block ? second.substr(0, second.find(" of")) : second, verb(touch),
        overwrites ? "another value there" : "it",
        is_same_line ? "on the same line" : "on " + line_text(*finding.other_place, finding.place),
        remedy);
  }

  std::vector<Clue>& clues_;
  bool is_in_order_;
  Ordering order_;
  const sim::Op* last_barrier_ = nullptr;
  std::map<const sim::Region*, History> histories_;
  std::vector<std::pair<Touch, const std::vector<Mark>*>> rivals_;  // of the current access
  std::set<std::tuple<const sim::Region*, u32, u32, const sim::Op*>> reported_;
};

}  // namespace

std::unique_ptr<sim::Observer> watch_races(Evidence& evidence, bool is_in_order) {
  return std::make_unique<Races>(evidence, is_in_order);
}

}  // namespace ks
