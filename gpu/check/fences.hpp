#pragma once

#include <unordered_map>
#include <vector>

#include "gpu/sim/kernel.hpp"

// How threads order memory without a barrier. One writes, passes a fence, and then sets a flag, a
// lock or a counter. Another reads that very place, passes a fence, and so comes after the write.
namespace ks {

// Passages of threads through fences, by number. Locks and counters collect long runs of numbers,
// which are kept as ranges.
class FenceSet {
 public:
  struct Range {
    u32 first;
    u32 end;
  };

  FenceSet() = default;
  explicit FenceSet(u32 passage) : ranges_{{passage, passage + 1}} {}

  [[nodiscard]] const std::vector<Range>& ranges() const { return ranges_; }
  // Beyond 64 ranges the oldest gaps are closed, which can hide a race but never invents one.
  void operator+=(const FenceSet& other);

 private:
  std::vector<Range> ranges_;  // ascending, and apart
};

// The fences that hold for a thread's own block, and for all blocks.
struct ScopedFences {
  FenceSet for_block;
  FenceSet for_device;

  void add(const ScopedFences& other, sim::Scope within = sim::Scope::device);
};

struct KnownFences {
  ScopedFences seen;      // in the flags that it has read
  FenceSet acquired;      // those of them that a fence of its own has followed
  ScopedFences released;  // that it passes on when it sets a flag

  void add(const KnownFences& other);
};

// What each thread of the running block knows, and what earlier threads have left in flags.
class FenceKnowledge {
 public:
  void begin_block(u32 threads);
  // Threads that wait for each other share what they know.
  void share_in_block();
  void share_in_warp(u32 warp, sim::LaneMask lanes);

  void acquire(u32 thread, sim::Scope scope);
  void release(u32 thread, sim::Scope scope, u32 passage);
  void read_flag(u32 thread, u64 address, sim::Scope scope);
  // An atomic `keeps` what earlier threads left there, and a store does not.
  void write_flag(u32 thread, u64 address, sim::Scope scope, bool keeps);

  [[nodiscard]] bool has_released(u32 thread) const;
  // A thread knows what both of these hold.
  [[nodiscard]] std::array<const KnownFences*, 2> of(u32 thread) const {
    return {&shared_, &threads_[thread]};
  }

 private:
  struct Flag {
    ScopedFences fences;
    u64 block = 0;  // that wrote it last
  };

  KnownFences& changed(u32 thread);

  KnownFences shared_;                // since the block's last barrier
  std::vector<KnownFences> threads_;  // beyond that
  u32 changed_warps_ = 0;             // a bit each
  u64 block_ = 0;
  std::unordered_map<u64, Flag> flags_;  // by address
};

}  // namespace ks
