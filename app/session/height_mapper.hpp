#pragma once

#include "app/session/inputs.hpp"
#include "app/session/stack_surfaces.hpp"

namespace ks {

// Keeps the scene's height map up to date in the background.
class HeightMapper {
 public:
  HeightMapper(Scene& scene, const Machine& machine, Worker::OnFailure on_failure)
      : scene_(scene), machine_(machine), on_failure_(std::move(on_failure)) {}

  [[nodiscard]] bool is_busy() const { return worker_.is_busy(); }
  void collect() { worker_.deliver(); }
  void advance(const Opened& opened, bool is_wanted);
  // Until the next `advance`.
  void stop();

 private:
  struct Wanted {
    std::shared_ptr<const Source> source;
    Backend backend = Backend::cpu;
    const Filter* filter = nullptr;
    Settings settings;
    bool operator==(const Wanted&) const = default;
  };

  void map(const Wanted& wanted, const Opened& opened, Progress& progress,
           const Worker::Post& post);

  Scene& scene_;
  const Machine& machine_;
  Worker::OnFailure on_failure_;
  std::shared_ptr<const Source> shown_source_;
  Wanted submitted_;

  // The worker's own.
  Wanted loaded_;
  std::optional<StackSurfaces> surfaces_;
  Worker worker_;
};

}  // namespace ks
