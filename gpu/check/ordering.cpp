#include "gpu/check/ordering.hpp"

#include <algorithm>

namespace ks {

u64 Ordering::block_at(u32 moment) const {
  return std::prev(std::ranges::upper_bound(block_starts_, moment, {}, &BlockStart::moment))->index;
}

void Ordering::begin_block(u64 index, u32 warps) {
  block_start_ = last_barrier_ = ++now_;
  block_starts_.push_back({now_, index});
  warps_.assign(warps, {});
  known_.begin_block(warps * sim::lane_count);
}

void Ordering::block_barrier() {
  last_barrier_ = ++now_;
  known_.share_in_block();
}

// A shuffle or a vote orders no memory, but can tell the other lanes that one has seen a flag.
void Ordering::meeting(u32 warp, sim::Meeting kind, sim::LaneMask lanes) {
  known_.share_in_warp(warp, lanes);
  if (kind != sim::Meeting::warp_barrier) return;
  WarpOrder& order = warps_[warp];
  order.last_barrier = ++now_;
  if (lanes == sim::every_lane) {
    order.last_full_barrier = now_;
    return;
  }
  order.known.resize(sim::lane_count);
  LaneMoments pooled{};
  sim::for_each_lane(lanes, [&](int lane) {
    std::ranges::transform(pooled, order.known[lane], pooled.begin(), std::ranges::max);
    pooled[lane] = now_;
  });
  sim::for_each_lane(lanes, [&](int lane) { order.known[lane] = pooled; });
}

void Ordering::fence(const sim::Step& step) {
  const auto warp = static_cast<u32>(step.warp.index);
  const auto first_passage = static_cast<u32>(fences_.size() * sim::lane_count);
  if (step.op.releases)
    fences_.push_back({++now_, warp, block_start_, last_barrier_, warps_[warp].last_barrier});
  sim::for_each_lane(step.path.lanes, [&](int lane) {
    if (step.op.acquires) known_.acquire(step.thread(lane), step.op.scope);
    if (step.op.releases) known_.release(step.thread(lane), step.op.scope, first_passage + lane);
  });
}

void Ordering::pass_on_fences(const sim::Access& access, int lane) {
  const sim::Op& op = access.step.op;
  const u32 thread = access.step.thread(lane);
  const u64 address = access.region.address + access.offsets[lane];
  if (op.action != sim::Action::store && op.purpose != sim::Purpose::none) {
    known_.read_flag(thread, address, op.scope);
    // NVIDIA's own guide has no fence after the count that tells a block that it is the last.
    if (op.update == sim::Update::count && access.step.warp.registers[op.in[2]][lane] != 0)
      known_.acquire(thread, op.scope);
  }
  if (op.writes()) known_.write_flag(thread, address, op.scope, op.action == sim::Action::atomic);
}

bool Ordering::is_ordered_in_warp(u32 moment, u32 earlier, u32 thread) const {
  constexpr u32 lanes = sim::lane_count;
  if (earlier / lanes != thread / lanes) return false;
  const WarpOrder& order = warps_[thread / lanes];
  return moment < order.last_full_barrier ||
         (!order.known.empty() && moment < order.known[thread % lanes][earlier % lanes]);
}

bool Ordering::has_fence_after(const FenceSet& set, u32 moment, u32 earlier) const {
  constexpr u32 lanes = sim::lane_count;
  if (set.ranges().empty()) return false;
  const auto first = static_cast<u32>(
      std::ranges::upper_bound(fences_, moment, {}, &Fence::moment) - fences_.begin());
  for (const FenceSet::Range& range : set.ranges()) {
    for (u32 index = std::max(first, range.first / lanes); index * lanes < range.end; ++index) {
      const Fence& fence = fences_[index];
      if (fence.block_start > moment) return false;
      if (moment < fence.last_barrier) return true;
      const u32 own = index * lanes + earlier % lanes;
      if (fence.warp == earlier / lanes &&
          (moment < fence.last_warp_barrier || (own >= range.first && own < range.end)))
        return true;
    }
  }
  return false;
}

bool Ordering::is_ordered_by_fence(u32 moment, u32 earlier, u32 thread, bool is_fresh) const {
  return std::ranges::any_of(known_.of(thread), [&](const KnownFences* known) {
    return has_fence_after(known->acquired, moment, earlier) ||
           (is_fresh && (has_fence_after(known->seen.for_block, moment, earlier) ||
                         has_fence_after(known->seen.for_device, moment, earlier)));
  });
}

}  // namespace ks
