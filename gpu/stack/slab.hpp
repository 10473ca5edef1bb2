#pragma once

#include <optional>
#include <vector>

#include "gpu/core/filter.hpp"
#include "gpu/core/stack_job.hpp"
#include "gpu/device/card.hpp"
#include "gpu/device/device_image.hpp"

namespace ks {

// Consecutive slices of one size and type, kept where the backend reads them, so that new settings
// cost only the kernels. For cuda that is the card alone: nothing on the host is kept alive.
class Slab {
 public:
  // Throws UsageError, naming it, for a slice unlike the first, and Refusal when there is no card
  // or too little of its memory. The machine must outlive the slab.
  Slab(const Machine& machine, Backend backend, const std::vector<SharedInput>& slices);

  [[nodiscard]] int slice_count() const { return slice_count_; }

  // i32, width × slices: row s is the filter's output for slice s. `settings` may still hold
  // `auto`, which is per slice. Throws UsageError for a filter whose output is not rows.
  [[nodiscard]] Image surfaces(const Filter& filter, const Settings& settings,
                               Progress& progress) const;

  // For measuring a slab on the card: the launch that `surfaces` runs, and all that it may read.
  [[nodiscard]] Launch prepare(const Filter& filter, const Settings& settings, Block block,
                               const View& output) const;
  [[nodiscard]] const View& samples() const { return on_card_.value().view(); }

 private:
  Layout slice_;
  int slice_count_;
  const Card* card_ = nullptr;
  std::vector<SharedInput> on_host_;
  std::optional<DeviceImage> on_card_;
  std::vector<AutoThresholds> thresholds_;
};

}  // namespace ks
