#pragma once

#include <atomic>
#include <limits>

#include "gpu/core/progress.hpp"
#include "gpu/sim/observer.hpp"

namespace ks::sim {

class Claims;

// What a run of several launches keeps between them.
struct Supervision {
  Observe observe;  // may be empty
  Progress* progress = nullptr;
  // A warp that executes more instructions than this, for a launch of so many threads, is endless.
  std::function<u64(u64 threads)> warp_budget;
  u64 total_budget = std::numeric_limits<u64>::max();

  u64 instructions = 0;  // of all warps so far
  std::string printed;
};

// All that the blocks of one launch share.
struct KernelLaunch {
  const Kernel& kernel;
  Index3 grid_size;
  Index3 block_size;
  u32 dynamic_shared_bytes;
  bool may_write_padding;

  Memory& memory;
  std::vector<Region>& variables;
  Region parameters;
  Supervision& supervision;

  u64 warp_budget = std::numeric_limits<u64>::max();
  std::shared_ptr<Claims> claims;  // while blocks run side by side
  std::atomic<u64> instructions = 0;
  std::atomic<bool> is_abandoned = false;

  [[nodiscard]] bool is_over_budget(u64 spent) const {
    return supervision.instructions + spent > supervision.total_budget;
  }
  // Throws OverBudget.
  void require_budget(u64 spent) const;

  [[nodiscard]] u32 threads() const { return block_size[0] * block_size[1] * block_size[2]; }
  [[nodiscard]] u64 blocks() const { return u64{grid_size[0]} * grid_size[1] * grid_size[2]; }
};

// Gives what running the blocks one after another would. Throws Fault, OverBudget or Cancelled.
void run(KernelLaunch& launch);

// x runs fastest.
Index3 index_within(u64 linear, const Index3& size);

}  // namespace ks::sim
