#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <utility>

#include "app/kernels/child_process.hpp"
#include "app/stored/json.hpp"
#include "gpu/core/image.hpp"

namespace ks {

// The other process has gone, or no longer listens.
struct HungUp : std::runtime_error {
  HungUp() : std::runtime_error("the other process has gone") {}
};

// Messages through a socket, and pixels through shared memory. The two ends take turns with that
// memory: an order's images are read before its answer's are written.
class Channel {
 public:
  explicit Channel(const Link& link) : link_(link) {}

  // Safe from several threads. Throws HungUp.
  void send(const Json& message);
  // Nothing if none begins in time. Throws HungUp.
  [[nodiscard]] std::optional<Json> receive(std::chrono::milliseconds patience) const;

  // Returns what `take` needs, for the next message.
  Json put(const Image& image);
  [[nodiscard]] SharedImage take(const Json& where) const;
  // The next image goes to the start of the memory.
  void rewind() { used_ = 0; }

 private:
  const Link& link_;
  std::mutex sending_;
  u64 used_ = 0;
};

}  // namespace ks
