// Follows each bit that nobody wrote through registers and memory, and reports its read once it
// reaches an output, an address or a branch.
#include <algorithm>
#include <cstring>
#include <format>
#include <utility>

#include "gpu/explain/evidence.hpp"
#include "gpu/explain/undefined_bits.hpp"
#include "gpu/sim/block.hpp"
#include "gpu/sim/lanewise.hpp"

namespace ks {
namespace {

using sim::Action;
using sim::for_each_lane;
using sim::LaneMask;
using sim::Slot;

// The shadow of a warp's registers.
struct Shadows {
  std::vector<sim::Lanes> undefined;
  std::vector<std::array<u16, sim::lane_count>> origins;
  std::vector<LaneMask> tainted;  // the lanes of each slot that have an undefined bit

  void set(Slot slot, int lane, u32 bits, u16 origin) {
    undefined[slot][lane] = bits;
    origins[slot][lane] = origin;
    tainted[slot] = (tainted[slot] & ~(1U << lane)) | (bits != 0 ? 1U << lane : 0);
  }
  void define(Slot slot, LaneMask lanes) {
    for_each_lane(tainted[slot] & lanes, [&](int lane) { undefined[slot][lane] = 0; });
    tainted[slot] &= ~lanes;
  }
  [[nodiscard]] LaneMask tainted_among(std::span<const Slot> slots) const {
    LaneMask lanes = 0;
    for (const Slot slot : slots) lanes |= tainted[slot];
    return lanes;
  }
  // That of the lane's own operands, or else of any lane's, as in a shuffle.
  [[nodiscard]] u16 origin_among(std::span<const Slot> slots, int lane) const {
    const LaneMask lanes = tainted_among(slots);
    if ((lanes >> lane & 1) == 0) lane = std::countr_zero(lanes);
    for (const Slot slot : slots) {
      if (lanes != 0 && (tainted[slot] >> lane & 1) != 0) return origins[slot][lane];
    }
    return 0;
  }
};

class Initialisation : public sim::Observer {
 public:
  Initialisation(Evidence& evidence, bool is_in_order)
      : evidence_(evidence), is_in_order_(is_in_order) {}

  void begin_block(sim::Block& block) override {
    shadows_.resize(ceil_div<u32>(block.launch().threads(), sim::lane_count));
    for (sim::Region& array : block.shared_arrays()) forget(array, 0, array.size);
  }

  void enter_frame(sim::Region& frame, LaneMask lanes) override {
    for_each_lane(lanes,
                  [&](int lane) { forget(frame, lane * frame.lane_stride, frame.lane_stride); });
  }

  void step(const sim::Step& step) override {
    const sim::Op& op = step.op;
    Shadows& shadows = shadows_[step.warp.index];
    const LaneMask lanes = step.path.lanes;
    if (op.action == Action::branch) require_defined(step, op.ins(), "a branch");
    if (op.action >= Action::load && op.action <= Action::texture) {
      if (!op.is_in_frame)
        require_defined(step, op.ins().first(op.action == Action::texture ? 4 : 2), "an address");
    } else if (op.action == Action::compute && shadows.tainted_among(op.ins()) != 0) {
      propagate(step, shadows);
    } else {
      for (const Slot slot : op.outs()) shadows.define(slot, lanes);
    }
  }

  void access(const sim::Access& access) override {
    const Action action = access.step.op.action;
    if (action == Action::store) store(access);
    if (action == Action::load || action == Action::texture) load(access);
  }

  void update(const sim::Access& access, int lane) override {
    const sim::Op& op = access.step.op;
    const sim::Contents& contents = access.region.contents;
    const u32 offset = access.offsets[lane];
    std::array<u64, 3> undefined{undefined_at(contents, offset, op.bytes())};
    if (undefined[0] == 0 && !access.step.warp.is_traced) return;
    Shadows& shadows = traced(access.step);
    std::array<u64, 3> values{};
    std::memcpy(values.data(), &contents.bytes[offset], op.bytes());
    for (int i = 1; i < 3; ++i) {
      values[i] = sim::value_in<u64>(access.step.warp.registers.data(), &op.in[2 * i], lane);
      undefined[i] = sim::value_in<u64>(shadows.undefined.data(), &op.in[2 * i], lane);
    }
    const u16 origin = undefined[0] != 0 ? origin_at(access, offset, op.bytes())
                                         : shadows.origin_among(op.ins().subspan(2), lane);
    const u64 result =
        undefined == std::array<u64, 3>{} ? 0 : undefined_result(op.combine, values, undefined);
    for (u32 byte = 0; byte < op.bytes(); ++byte)
      mark(access, lane, byte, static_cast<u8>(result >> (8 * byte)), origin);
    for (u32 word = 0; word < op.words; ++word)
      shadows.set(op.out[word], lane, static_cast<u32>(undefined[0] >> (32 * word)), origin);
  }

 private:
  static void forget(sim::Region& region, u32 first, u32 count) {
    sim::Contents& contents = region.contents;
    contents.undefined_bits.resize(contents.bytes.size());
    std::fill_n(contents.undefined_bits.begin() + first, count, 0xff);
    if (!contents.origins.empty()) std::fill_n(contents.origins.begin() + first, count, 0);
  }

  // Of up to 8 bytes.
  static u64 undefined_at(const sim::Contents& contents, u32 offset, u32 bytes) {
    if (contents.undefined_bits.empty()) return 0;
    const auto as = [&]<class Word>(Word word) -> u64 {
      std::memcpy(&word, &contents.undefined_bits[offset], sizeof word);
      return word;
    };
    return bytes == 4 ? as(u32{}) : bytes == 1 ? as(u8{}) : bytes == 2 ? as(u16{}) : as(u64{});
  }

  // A warp's operations are followed only from its first read of an undefined bit.
  Shadows& traced(const sim::Step& step) {
    Shadows& shadows = shadows_[step.warp.index];
    if (!std::exchange(step.warp.is_traced, true)) {
      const std::size_t slots = step.warp.registers.size();
      shadows.undefined.resize(slots);
      shadows.origins.resize(slots);
      shadows.tainted.resize(slots);
      for (Slot slot = 0; slot < slots; ++slot) shadows.define(slot, sim::every_lane);
    }
    return shadows;
  }

  static void propagate(const sim::Step& step, Shadows& shadows) {
    const sim::Op& op = step.op;
    const auto results = undefined_results(op, step.warp.registers.data(), shadows.undefined.data(),
                                           step.path.lanes);
    std::array<u16, sim::lane_count> origins{};
    LaneMask tainted = 0;
    for (u32 i = 0; i < op.out_count; ++i) tainted |= sim::nonzero_lanes(results[i]);
    for_each_lane(tainted, [&](int lane) { origins[lane] = shadows.origin_among(op.ins(), lane); });
    for (u32 i = 0; i < op.out_count; ++i) {
      shadows.define(op.out[i], step.path.lanes);
      for_each_lane(tainted, [&](int lane) {
        shadows.set(op.out[i], lane, results[i][lane], origins[lane]);
      });
    }
  }

  // The earlier read that these bytes were stored from, or else this read itself.
  u16 origin_at(const sim::Access& access, u32 offset, u32 bytes) {
    const sim::Contents& contents = access.region.contents;
    for (u32 byte = offset; byte < offset + bytes && !contents.origins.empty(); ++byte) {
      if (contents.undefined_bits[byte] != 0 && contents.origins[byte] != 0)
        return contents.origins[byte];
    }
    const std::pair key{&access.step.op, access.region.address};
    if (key == last_read_.first) return last_read_.second;
    const std::scoped_lock lock(evidence_.mutex);
    constexpr std::size_t last_origin = std::numeric_limits<u16>::max();
    const auto [known, is_new] =
        evidence_.origins.try_emplace(key, std::min(evidence_.reads.size(), last_origin));
    if (is_new) evidence_.reads.push_back({access.step.witness(0).trail, access.region.name});
    last_read_ = *known;
    return known->second;
  }

  void load(const sim::Access& access) {
    const sim::Step& step = access.step;
    const sim::Contents& contents = access.region.contents;
    for (u32 word = 0; word < step.op.words; ++word) {
      const Slot slot = step.op.out[word];
      if (step.warp.is_traced) shadows_[step.warp.index].define(slot, access.lanes);
      for_each_lane(contents.undefined_bits.empty() ? 0 : access.lanes, [&](int lane) {
        const u32 offset = access.offsets[lane] + word * access.word_bytes;
        if (const u64 bits = undefined_at(contents, offset, access.word_bytes); bits != 0)
          traced(step).set(slot, lane, static_cast<u32>(bits),
                           origin_at(access, offset, access.word_bytes));
      });
    }
  }

  void store(const sim::Access& access) {
    const sim::Step& step = access.step;
    const Shadows& shadows = shadows_[step.warp.index];
    const LaneMask tainted =
        step.warp.is_traced ? shadows.tainted_among(step.op.ins().subspan(2)) : 0;
    std::vector<u8>& undefined = access.region.contents.undefined_bits;
    const u32 bytes = access.bytes();
    if (access.is_dense && tainted == 0 && !undefined.empty()) {
      std::memset(&undefined[access.offsets[0]], 0, sim::lane_count * bytes);
      return;
    }
    for_each_lane(undefined.empty() ? 0 : access.lanes & ~tainted, [&](int lane) {
      u8* bits = &undefined[access.offsets[lane]];
      if (bytes == 1) {
        *bits = 0;
      } else {
        std::memset(bits, 0, bytes);
      }
    });
    for_each_lane(access.lanes & tainted, [&](int lane) {
      for (u32 byte = 0; byte < bytes; ++byte) {
        const u16 origin = shadows.origins[step.op.in[2 + byte / access.word_bytes]][lane];
        mark(access, lane, byte, access.stored_byte(shadows.undefined.data(), lane, byte), origin);
      }
    });
  }

  // Undefined bits in the output are reported only if they are still there at the end.
  void mark(const sim::Access& access, int lane, u32 byte, u8 bits, u16 origin) {
    sim::Region& region = access.region;
    sim::Contents& contents = region.contents;
    const u32 offset = access.offsets[lane] + byte;
    if (bits == 0 && contents.undefined_bits.empty()) return;
    contents.undefined_bits.resize(contents.bytes.size());
    contents.undefined_bits[offset] = bits;
    if (bits == 0) return;
    std::unique_lock lock(evidence_.mutex, std::defer_lock);
    if (region.kind == sim::Region::Kind::global) lock.lock();
    contents.origins.resize(contents.bytes.size());
    contents.origins[offset] = origin;
    if (!region.is_output || region.is_padding(offset)) return;
    if (!is_in_order_) throw sim::NeedsOrder{};
    if (!evidence_.in_output.contains(origin))
      evidence_.in_output[origin] = clue_for(access.step, lane, origin, "the output");
  }

  void require_defined(const sim::Step& step, std::span<const Slot> slots, std::string_view sink) {
    const Shadows& shadows = shadows_[step.warp.index];
    const LaneMask lanes = shadows.tainted_among(slots) & step.path.lanes;
    if (lanes == 0) return;
    if (!is_in_order_) throw sim::NeedsOrder{};
    const int lane = std::countr_zero(lanes);
    const u16 origin = shadows.origin_among(slots, lane);
    const auto is_known = [&](const Clue& clue) {
      return clue.steers && clue.region == evidence_.reads[origin].region;
    };
    if (std::ranges::any_of(evidence_.clues, is_known)) return;
    Clue& clue = evidence_.clues.emplace_back(clue_for(step, lane, origin, sink));
    clue.steers = true;
    clue.victim = step.thread(lane);
  }

  [[nodiscard]] Clue clue_for(const sim::Step& step, int lane, u16 origin,
                              std::string_view sink) const {
    const UnwrittenRead& read = evidence_.reads[origin];
    sim::Witness witness = step.witness(lane);
    const sim::Trail use = std::exchange(witness.trail, read.trail);
    Finding finding = finding_at(Finding::Kind::uninitialised, witness, "");
    finding.message = std::format(
        "This reads a part of {} that nobody has written, and in {} the value reaches {}{}. On a "
        "card it is whatever "
        "was there before, so the result can change from run to run. {}",
        read.region, sim::thread_text(witness), sink,
        use.empty() || use.front() == finding.place
            ? ""
            : " on " + line_text(use.front(), finding.place),
        read.region == output_name
            ? "Declare `fill` (`= 0` in contract 2), or write each output before it is read."
            : "Write all that is read first: a halo needs its corners, and a sum its zero.");
    return {finding, read.region};
  }

  Evidence& evidence_;
  bool is_in_order_;
  std::vector<Shadows> shadows_;
  std::pair<std::pair<const sim::Op*, u64>, u16> last_read_;
};

}  // namespace

std::unique_ptr<sim::Observer> watch_initialisation(Evidence& evidence, bool is_in_order) {
  return std::make_unique<Initialisation>(evidence, is_in_order);
}

}  // namespace ks
