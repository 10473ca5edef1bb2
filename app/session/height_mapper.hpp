#pragma once

#include "app/session/inputs.hpp"
#include "app/session/stack_surfaces.hpp"
#include "gpu/run/stack_reviewer.hpp"

namespace ks {

// Makes height maps, and keeps the stack loaded from one to the next. For one thread only.
class HeightMapper {
 public:
  using SharedMap = std::shared_ptr<const HeightMap>;
  struct Wanted {
    std::shared_ptr<const Source> source;
    Backend backend = Backend::cpu;
    const Filter* filter = nullptr;
    Settings settings;
    // Both null for a filter that does not review its surfaces.
    std::shared_ptr<StackReviewer> reviewer;
    SharedCorrections corrections;
    bool operator==(const Wanted&) const = default;
  };

  explicit HeightMapper(const Machine& machine) : machine_(machine) {}

  // `on_part` is given the map of the slices so far, where the whole takes a while.
  SharedMap map(const Wanted& wanted, const Opened& opened, Progress& progress,
                const std::function<void(SharedMap)>& on_part);
  void let_go();

 private:
  const Machine& machine_;
  Wanted loaded_;
  std::optional<StackSurfaces> surfaces_;
  std::optional<StackSurfaces::Found> found_;  // for the filter and settings of `loaded_`
  bool is_review_slow_ = false;
};

}  // namespace ks
