#include "gpu/sim/claims.hpp"

namespace ks::sim {

void Claims::claim(const Access& access) {
  const Op& op = access.step.op;
  Region& region = access.region;
  const u32 index = zone_of(region.address) - first_buffer_zone;
  const bool is_variable = index >= claims_.size();
  if (op.action == Action::atomic || (is_variable && op.writes())) throw NeedsOrder{};
  if (is_variable) return;

  Claim& claim = claims_[index];
  const Use wanted = op.writes() ? Use::written : Use::read;
  if (Use use = claim.use; use != wanted) {
    use = Use::none;
    if (!claim.use.compare_exchange_strong(use, wanted) && use != wanted) throw NeedsOrder{};
  }
  if (!op.writes()) return;
  std::call_once(claim.first_write, [&] {
    claim.before = region.contents;
    claim.written_bytes = std::vector<std::atomic<u64>>(region.size / 64 + 1);
    claim.region = &region;
  });
  claim_bytes(claim, access);
}

// An aligned access lies within one word of bits, and neighbouring lanes mostly share that word.
void Claims::claim_bytes(Claim& claim, const Access& access) {
  u32 word = 0;
  u64 bits = 0;
  const auto flush = [&] {
    if (bits != 0 &&
        (claim.written_bytes[word].fetch_or(bits, std::memory_order_relaxed) & bits) != 0)
      throw NeedsOrder{};
    bits = 0;
  };
  if (access.is_dense) {
    const u64 end = access.offsets[0] + u64{lane_count} * access.bytes();
    for (u64 byte = access.offsets[0]; byte < end; byte = (word + u64{1}) * 64) {
      word = byte / 64;
      bits = ~u64{0} >> (64 - std::min(end - byte, 64 - byte % 64)) << (byte % 64);
      flush();
    }
    return;
  }
  const u64 one_access = (u64{1} << access.bytes()) - 1;
  for_each_lane(access.lanes, [&](int lane) {
    const u32 offset = access.offsets[lane];
    const u64 own = one_access << (offset % 64);
    if (offset / 64 != word || (bits & own) != 0) flush();
    word = offset / 64;
    bits |= own;
  });
  flush();
}

void Claims::undo() {
  for (Claim& claim : claims_) {
    if (claim.region != nullptr) claim.region->contents = std::move(claim.before);
  }
}

}  // namespace ks::sim
