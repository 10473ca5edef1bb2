#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "gpu/cuda/probes.hpp"
#include "gpu/measure/run.hpp"

namespace ks {

enum class Cache : u8 { cold, warm };

constexpr std::string_view name_of(Cache cache) {
  return cache == Cache::cold ? "cold" : "warm";
}

// Times batches of launches of one task on the card. All times are microseconds per launch.
class BatchTimer {
 public:
  using Bind = std::function<Launch(const DeviceBuffers&)>;

  // Cold rotates through enough sets of buffers to overflow the L2 cache four times. A task that
  // would need more than 256 sets is measured warm.
  BatchTimer(const Machine& machine, const Task& task, Cache wanted);

  [[nodiscard]] Cache cache() const { return cache_; }
  [[nodiscard]] const DeviceBuffers& any_buffers() const { return sets_.front(); }

  // The launch must have run before: a first one loads its module, which would wait for the gate.
  double time(const Bind& bind, int launches, Progress& progress);

 private:
  const Card* card_;
  std::vector<DeviceBuffers> sets_;
  std::size_t next_set_ = 0;  // goes on from batch to batch
  Cache cache_ = Cache::warm;
  Gate gate_;
};

}  // namespace ks
