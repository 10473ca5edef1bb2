#pragma once

#include "gpu/core/filter.hpp"
#include "gpu/device/card.hpp"

namespace ks {

// Where CUDA variants run: on the GPU, or on the simulator.
struct DeviceChoice {
  bool simulates = false;
  Simulation simulation;

  [[nodiscard]] bool is_simulated(const Variant& variant) const {
    return simulates && variant.backend == Backend::cuda;
  }
  [[nodiscard]] Request request(SharedTask task, const Variant& variant, Block block) const;
  // Why the variant cannot run there whatever the task, or nothing.
  [[nodiscard]] std::string why_unavailable(const Variant& variant, const Machine& machine) const;

  bool operator==(const DeviceChoice&) const = default;
};

// Every CUDA variant but NVIDIA's library, which has no PTX to execute.
bool can_be_simulated(const Variant& variant);

}  // namespace ks
