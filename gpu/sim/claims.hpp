#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "gpu/sim/observer.hpp"

namespace ks::sim {

// Lets blocks run side by side for as long as their order cannot matter: while each buffer is only
// read or only written, and no byte is written twice. Safe from any thread.
class Claims {
 public:
  explicit Claims(const Memory& memory) : claims_(memory.buffer_count()) {}

  // For a region of global memory. Throws NeedsOrder.
  void claim(const Access& access);
  // Puts back what was written, once no block runs.
  void undo();

 private:
  enum class Use : u8 { none, read, written };
  struct Claim {
    std::atomic<Use> use = Use::none;
    std::once_flag first_write;
    Region* region = nullptr;
    Contents before;
    std::vector<std::atomic<u64>> written_bytes;  // a bit each
  };

  static void claim_bytes(Claim& claim, const Access& access);

  std::deque<Claim> claims_;
};

}  // namespace ks::sim
