#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "gpu/core/filter.hpp"
#include "gpu/core/staging.hpp"
#include "gpu/device/card.hpp"
#include "gpu/device/device_image.hpp"
#include "gpu/explain/inspection.hpp"
#include "gpu/measure/venue.hpp"

namespace ks {

struct Screening;

// One on each line, as compilers write them.
std::string findings_text(const std::vector<Finding>& findings);

// There is no output, since the simulator saw the kernel do what stops or hangs a card.
struct Stopped : std::runtime_error {
  Stopped(const Variant& variant, std::vector<Finding> causes, std::string_view remark = {});

  std::vector<Finding> findings;
};

// A task's arrays on a device, which several runs may share.
struct DeviceBuffers {
  SharedDeviceImage first;
  SharedDeviceImage second;
  SharedDeviceImage output;
};

// The machine's card, made current for this thread. Throws Refusal, saying why, if there is none.
const Card& require_card(const Machine& machine);

// Makes whichever of the buffers are missing. Throws Refusal when the task does not fit.
DeviceBuffers complete_buffers(const Device& device, const Task& task, DeviceBuffers buffers = {});

// A request bound to its buffers: the one way in which the window, the commands and the tests run a
// variant. Throws Refusal rather than run anything else in its place.
class Run {
 public:
  // Where the request belongs: on the CPU, on a simulator that the run keeps for itself, on the
  // machine's card or in another process.
  Run(const Machine& machine, Request request, DeviceBuffers buffers = {});
  // On a simulator that stands for that GPU, with those checks alone.
  Run(const cudaDeviceProp& gpu, Request request, Checks checks);
  // A CUDA variant on a device that the run keeps for itself. It runs in this process, whoever
  // wrote it, and each launch waits and brings the output to the host.
  Run(std::shared_ptr<const Device> device, Request request);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  [[nodiscard]] const Request& request() const { return request_; }
  // Where the buffers are. Null for a CPU variant, and for one that runs in another process.
  [[nodiscard]] const Device* device() const { return device_; }
  // Null unless that device is the machine's card.
  [[nodiscard]] const Card* card() const { return card_; }
  [[nodiscard]] const DeviceBuffers& buffers() const { return buffers_; }
  // After a launch: on `card()` if there is one, else on the host.
  [[nodiscard]] const View& output() const { return received_ ? received_->view() : output_; }
  // The last output that came from another process or from the run's own device; else null.
  [[nodiscard]] const SharedImage& received() const { return received_; }
  // What the last launch showed, if it was simulated; else null.
  [[nodiscard]] const std::shared_ptr<const Inspection>& inspection() const { return inspection_; }
  // What a small case showed before the last launch, if that was a user's kernel on a card.
  [[nodiscard]] const std::shared_ptr<const Screening>& screening() const { return screening_; }
  // From either of those.
  [[nodiscard]] std::vector<Finding> findings() const;

  // The arrays that a described kernel has beside the buffers.
  [[nodiscard]] const Staging& staging() const { return staging_; }

  void launch(Progress& progress) const { launch_(progress); }
  // Only the part of a launch on the card that its time covers. It must follow `staging().refresh`,
  // and leaves a described kernel's output in its own array.
  void launch_timed_part(Progress& progress) const { kernels_(progress); }
  // Runs once and waits, and returns microseconds. On the card they include about 3 for its two
  // events. On the run's own device they are how long the host waited, and no time of the kernel's.
  double timed_launch(Progress& progress) const { return timed_launch_(progress); }
  // Runs once more on a card, with an event around each launch of a description that has several.
  // Nothing for any other run.
  [[nodiscard]] std::vector<LaunchTime> launch_times(Progress& progress) const;

  void overwrite_output(const Image& content);
  [[nodiscard]] Image copy_of_output() const;

 private:
  void simulate(const cudaDeviceProp& gpu, Checks checks);
  void bind_on(const Device& device, DeviceBuffers buffers);
  [[nodiscard]] Job arrays_to_inspect(const Simulator& simulator) const;

  std::shared_ptr<const Device> own_device_;  // first, so that it outlives its memory
  Request request_;
  const Device* device_ = nullptr;
  const Card* card_ = nullptr;
  DeviceBuffers buffers_;
  std::optional<Image> host_output_;
  View output_;
  Staging staging_;
  Launch kernels_;
  Launch launch_;
  std::function<double(Progress&)> timed_launch_;
  mutable SharedImage received_;
  mutable std::vector<LaunchTime> received_times_;
  mutable std::shared_ptr<const Inspection> inspection_;
  mutable std::shared_ptr<const Screening> screening_;
};

// Runs a request once, for its output. `look` is shown the run after its launch. Throws Stopped
// rather than give an unfinished output.
Image compute(const Machine& machine, const Request& request, Progress& progress,
              const std::function<void(const Run&)>& look = {});

// One of the variant's `buffer_views`, from a run of its own.
Image compute_buffer(const Machine& machine, const Request& request, const ExtraView& view,
                     Progress& progress);

// What the filter's definition gives, and how long that took.
struct Reference {
  SharedTask task;
  SharedImage output;  // null leaves a race unchecked
  double microseconds = 0;
};

// A user's filter is defined by a kernel, which runs where `venue` says and may throw Stopped.
Reference compute_reference(const SharedTask& task, Progress& progress, const Venue& venue = {});

}  // namespace ks
