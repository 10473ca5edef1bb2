#pragma once

#include <memory>

#include "gpu/core/plane.hpp"
#include "gpu/cuda/card.hpp"

// The kernels that measuring needs: two limits to compare with, and a gate.
namespace ks {

bool kernels_load();

// What a launch costs when it does nothing.
void launch_empty(const Card& card);

// Keeps the card for 40 µs, while a single run and its events are queued. Without it the card may
// turn to OpenGL between the first event and the kernel, which adds far more than most kernels
// take.
void launch_lead_in(const Card& card);

// Reads all of `from` and writes all of `to`, 16 bytes a thread.
void launch_copy(const Card& card, const View& from, const View& to);

// Holds the card's stream while a batch is queued, so that the batch runs without waiting for the
// host. It gives up by itself after 50 ms.
class Gate {
 public:
  explicit Gate(const Card& card);
  void close();
  void open();

 private:
  const Card* card_;
  std::unique_ptr<int, decltype(&cudaFreeHost)> is_open_{nullptr, cudaFreeHost};
};

}  // namespace ks
