#pragma once

#include <array>
#include <vector>

#include "gpu/sim/kernel.hpp"

namespace ks {

// Which earlier accesses a thread is sure to come after, among blocks that run one at a time. A
// moment is a count of the events that order threads, from 1.
class Ordering {
 public:
  [[nodiscard]] u32 now() const { return now_; }
  [[nodiscard]] bool is_in_this_block(u32 moment) const { return moment >= block_start_; }
  // How many blocks ago that was.
  [[nodiscard]] u64 blocks_since(u32 moment) const;

  // Whether what `earlier` did at that moment happens before what `thread` does now.
  [[nodiscard]] bool is_ordered(u32 moment, u32 earlier, u32 thread) const {
    if (is_in_this_block(moment) && (moment < last_barrier_ || earlier == thread)) return true;
    return is_ordered_by_warp_or_fence(moment, earlier, thread);
  }

  void begin_block(u32 warps);
  void block_barrier();
  void warp_barrier(u32 warp, sim::LaneMask lanes);
  // What comes before a fence is ordered before what follows any later atomic. Whether that atomic
  // is on the right address is not followed, which can hide a race but never invents one.
  void release(u32 warp);
  void acquire(u32 warp) { warps_[warp].acquired = now_; }

 private:
  using LaneMoments = std::array<u32, sim::lane_count>;

  struct WarpOrder {
    u32 last_full_barrier = 0;
    u32 acquired = 0;
    // [a][b]: until when lane b is known to lane a. Empty until a barrier of only some lanes.
    std::vector<LaneMoments> known;
  };

  struct Release {
    u32 moment;
    u32 warp;
    u32 block_start;
    u32 last_barrier;
  };

  [[nodiscard]] bool is_ordered_by_warp_or_fence(u32 moment, u32 earlier, u32 thread) const;

  u32 now_ = 0;
  u32 block_start_ = 0;
  u32 last_barrier_ = 0;
  std::vector<u32> block_starts_;
  std::vector<WarpOrder> warps_;
  std::vector<Release> releases_;
};

}  // namespace ks
