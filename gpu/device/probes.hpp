#pragma once

#include <memory>

#include "gpu/core/plane.hpp"
#include "gpu/device/card.hpp"

// The kernels that measuring needs: two limits to compare with, a clock and a gate.
namespace ks {

// A value on the host that kernels can reach.
template <class T>
using HostMapped = std::unique_ptr<T, decltype(&cudaFreeHost)>;

bool kernels_load();

// What a launch costs when it does nothing.
void launch_empty(const Card& card);

// Keeps the GPU for 40 µs, while a single run and its events are queued. Without it the GPU may
// turn to OpenGL between the first event and the kernel, which adds far more than most kernels
// take.
void launch_lead_in(const Card& card);

// Reads all of `from` and writes all of `to`, 16 bytes a thread.
void launch_copy(const Card& card, const View& from, const View& to);

// Counts a multiprocessor's cycles over 100 µs, straight after what is queued.
class ClockProbe {
 public:
  explicit ClockProbe(const Card& card);
  // Waits for the GPU.
  double megahertz();

 private:
  const Card* card_;
  HostMapped<double> reading_;
};

// Holds the GPU's stream while a batch is queued, so that the batch runs without waiting for the
// host. It gives up by itself after 50 ms.
class StreamGate {
 public:
  explicit StreamGate(const Card& card);
  void close();
  void open();

 private:
  const Card* card_;
  HostMapped<int> is_open_;
};

}  // namespace ks
