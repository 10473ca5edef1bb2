#pragma once

#include "gpu/device/card.hpp"
#include "gpu/device/device_image.hpp"
#include "gpu/run/run_result.hpp"

// The places where a request can run.
namespace ks {

// A task's arrays on a device, which several runs may share.
struct DeviceBuffers {
  SharedDeviceImage first;
  SharedDeviceImage second;
  SharedDeviceImage output;
};

// A variant that is ready to be launched on its arrays.
struct Binding {
  Request request;
  const Device* device = nullptr;  // null for the CPU, and for another process
  DeviceBuffers buffers;
  std::optional<Image> host_output;  // of a CPU variant
  View output;
  Staging staging;
  Launch kernels;  // what a time covers
};

// Launches a binding, which must outlive it.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  virtual RunResult launch(Progress& progress) const = 0;
  // Also waits for the end. By default the time is the host's.
  virtual RunResult timed_launch(Progress& progress) const;
};

std::unique_ptr<Runner> cpu_runner(const Binding& binding);
// Its `launch` does not wait.
std::unique_ptr<Runner> gpu_runner(const Binding& binding, const Card& card);
// Waits for the binding's device, and brings the output to the host.
std::unique_ptr<Runner> device_runner(const Binding& binding);
// The binding's device must be a Simulator. With `rechecks_for`, the GPU that it stands for, each
// launch is followed by those of rechecks.hpp.
std::unique_ptr<Runner> simulated_runner(const Binding& binding, Checks checks,
                                         const cudaDeviceProp* rechecks_for);
// In the process that the variant names.
std::unique_ptr<Runner> isolated_runner(const Binding& binding);

}  // namespace ks
