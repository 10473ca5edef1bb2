#pragma once

#include <stdexcept>
#include <string>

#include "gpu/sim/kernel.hpp"

namespace ks::sim {

using Index3 = std::array<u32, 3>;

// One thread at one instruction.
struct Witness {
  Trail trail;
  Index3 block{};
  Index3 thread{};
  u32 thread_in_block = 0;
};

// "thread (3, 1) of block (10, 0)"
std::string thread_text(const Witness& witness);

// A mistake that a kernel cannot go on from. The message says what the thread does.
struct Fault : std::runtime_error {
  enum class Kind : u8 {
    out_of_bounds,
    writes_input,
    writes_padding,
    stack_overflow,
    misaligned,
    divergent_barrier,
    skipped_barrier,
    absent_lane,
    endless,
    assertion,
  };

  Fault(Kind fault_kind, Witness thread, const std::string& deed)
      : std::runtime_error(deed), kind(fault_kind), witness(std::move(thread)) {}

  Kind kind;
  Witness witness;
  Trail other;  // where the rest of the block is
};

// A launch has passed the instructions that were allowed for all its warps together.
struct OverBudget : Refusal {
  using Refusal::Refusal;
};

// Blocks that run side by side have met in global memory, or an observer has something to report.
// The launch starts again with its blocks in order, so that the outcome never depends on timing.
struct NeedsOrder {};

}  // namespace ks::sim
