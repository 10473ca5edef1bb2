#include "gpu/check/fences.hpp"

#include <algorithm>
#include <utility>

#include "gpu/sim/addresses.hpp"

namespace ks {

void FenceSet::operator+=(const FenceSet& other) {
  if (other.ranges_.empty()) return;
  ranges_.insert(ranges_.end(), other.ranges_.begin(), other.ranges_.end());
  std::ranges::sort(ranges_, {}, &Range::first);
  std::size_t last = 0;
  for (const Range next : ranges_) {
    if (next.first > ranges_[last].end) ranges_[++last] = next;
    ranges_[last].end = std::max(ranges_[last].end, next.end);
  }
  ranges_.resize(last + 1);
  constexpr std::size_t most_ranges = 64;
  if (ranges_.size() <= most_ranges) return;
  const auto kept = ranges_.end() - most_ranges;
  kept->first = ranges_.front().first;
  ranges_.erase(ranges_.begin(), kept);
}

void ScopedFences::add(const ScopedFences& other, sim::Scope within) {
  for_block += other.for_block;
  if (within == sim::Scope::device) for_device += other.for_device;
}

void KnownFences::add(const KnownFences& other) {
  seen.add(other.seen);
  acquired += other.acquired;
  released.add(other.released);
}

KnownFences& FenceKnowledge::changed(u32 thread) {
  changed_warps_ |= 1U << (thread / sim::lane_count);
  return threads_[thread];
}

void FenceKnowledge::begin_block(u32 threads) {
  threads_.resize(threads);
  share_in_block();
  shared_ = {};
  ++block_;
}

void FenceKnowledge::share_in_block() {
  sim::for_each_lane(std::exchange(changed_warps_, 0), [&](int warp) {
    for (int lane = 0; lane < sim::lane_count; ++lane)
      shared_.add(std::exchange(threads_[warp * sim::lane_count + lane], {}));
  });
}

void FenceKnowledge::share_in_warp(u32 warp, sim::LaneMask lanes) {
  if ((changed_warps_ >> warp & 1) == 0) return;
  KnownFences all;
  sim::for_each_lane(lanes, [&](int lane) { all.add(threads_[warp * sim::lane_count + lane]); });
  sim::for_each_lane(lanes, [&](int lane) { threads_[warp * sim::lane_count + lane] = all; });
}

void FenceKnowledge::acquire(u32 thread, sim::Scope scope) {
  FenceSet& acquired = changed(thread).acquired;
  for (const KnownFences* known : of(thread)) {
    acquired += known->seen.for_block;
    if (scope == sim::Scope::device) acquired += known->seen.for_device;
  }
}

void FenceKnowledge::release(u32 thread, sim::Scope scope, u32 passage) {
  FenceSet all(passage);
  for (const KnownFences* known : of(thread)) {
    all += known->acquired;
    all += known->released.for_block;
  }
  changed(thread).released.add({all, all}, scope);
}

void FenceKnowledge::read_flag(u32 thread, u64 address, sim::Scope scope) {
  const auto found = flags_.find(address);
  if (found == flags_.end()) return;
  const Flag& flag = found->second;
  ScopedFences& seen = changed(thread).seen;
  if (flag.block == block_) seen.for_block += flag.fences.for_block;
  if (scope == sim::Scope::device) seen.for_device += flag.fences.for_device;
}

void FenceKnowledge::write_flag(u32 thread, u64 address, sim::Scope scope, bool keeps) {
  if (!keeps) flags_.erase(address);
  if (!has_released(thread)) return;
  Flag& flag = flags_[address];
  if (std::exchange(flag.block, block_) != block_) flag.fences.for_block = {};
  const bool is_shared = sim::zone_of(address) == sim::shared_zone;
  for (const KnownFences* known : of(thread))
    flag.fences.add(known->released, is_shared ? sim::Scope::block : scope);
}

bool FenceKnowledge::has_released(u32 thread) const {
  return std::ranges::any_of(of(thread), [](const KnownFences* known) {
    return !known->released.for_block.ranges().empty();
  });
}

}  // namespace ks
