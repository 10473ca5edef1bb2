#pragma once

#include <optional>

#include "gpu/core/filter.hpp"
#include "gpu/device/card.hpp"
#include "gpu/device/device_image.hpp"

namespace ks {

// A task's arrays on the card, which several runs may share.
struct DeviceBuffers {
  SharedDeviceImage first;
  SharedDeviceImage second;
  SharedDeviceImage output;
};

// Makes whichever of the buffers are missing. Throws Refusal without a card, and when the task does
// not fit on it.
DeviceBuffers complete_buffers(const Machine& machine, const Task& task,
                               DeviceBuffers buffers = {});

// A request bound to its buffers: the one way in which the window, the commands and the tests run a
// variant. Throws Refusal rather than run anything else in its place.
class Run {
 public:
  Run(const Machine& machine, Request request, DeviceBuffers buffers = {});

  [[nodiscard]] const Request& request() const { return request_; }
  // Null for a CPU variant, and for one that runs in another process.
  [[nodiscard]] const Card* card() const { return card_; }
  [[nodiscard]] const DeviceBuffers& buffers() const { return buffers_; }
  // On the card if there is one, else on the host.
  [[nodiscard]] const View& output() const { return received_ ? received_->view() : output_; }
  // The last output of a variant that runs in another process; else null.
  [[nodiscard]] const SharedImage& received() const { return received_; }

  void launch(Progress& progress) const;
  // Runs once and waits. On the card the time includes about 3 µs for its two events.
  double timed_launch(Progress& progress) const;

  void overwrite_output(const Image& content);
  [[nodiscard]] Image copy_of_output() const;

 private:
  Request request_;
  const Card* card_ = nullptr;
  DeviceBuffers buffers_;
  std::optional<Image> host_output_;
  View output_;
  Launch launch_;
  mutable SharedImage received_;
};

// Runs a request once, for its output alone.
Image compute(const Machine& machine, const Request& request, Progress& progress);

// What the filter's definition gives, and how long that took.
struct Reference {
  SharedTask task;
  SharedImage output;  // null leaves a race unchecked
  double microseconds = 0;
};

Reference compute_reference(const SharedTask& task, Progress& progress);

}  // namespace ks
