#include "gpu/explain/ordering.hpp"

#include <algorithm>

namespace ks {

u64 Ordering::blocks_since(u32 moment) const {
  return block_starts_.end() - std::ranges::upper_bound(block_starts_, moment);
}

void Ordering::begin_block(u32 warps) {
  block_start_ = last_barrier_ = ++now_;
  block_starts_.push_back(now_);
  warps_.assign(warps, {});
}

void Ordering::block_barrier() {
  last_barrier_ = ++now_;
  if (releases_.empty()) return;
  const u32 latest = std::ranges::max(warps_, {}, &WarpOrder::acquired).acquired;
  for (WarpOrder& warp : warps_) warp.acquired = latest;
}

void Ordering::warp_barrier(u32 warp, sim::LaneMask lanes) {
  WarpOrder& order = warps_[warp];
  ++now_;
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

void Ordering::release(u32 warp) {
  releases_.push_back({++now_, warp, block_start_, last_barrier_});
}

bool Ordering::is_ordered_by_warp_or_fence(u32 moment, u32 earlier, u32 thread) const {
  constexpr u32 lanes = sim::lane_count;
  const WarpOrder& order = warps_[thread / lanes];
  if (is_in_this_block(moment) && earlier / lanes == thread / lanes) {
    if (moment < order.last_full_barrier) return true;
    if (!order.known.empty() && moment < order.known[thread % lanes][earlier % lanes]) return true;
  }
  for (auto release = std::ranges::upper_bound(releases_, moment, {}, &Release::moment);
       release != releases_.end() && release->moment <= order.acquired &&
       release->block_start <= moment;
       ++release) {
    if (release->warp == earlier / lanes || moment < release->last_barrier) return true;
  }
  return false;
}

}  // namespace ks
