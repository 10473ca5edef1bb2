#pragma once

#include "app/session/chooser.hpp"
#include "app/session/computed.hpp"
#include "app/session/height_mapper.hpp"

namespace ks {

// Keeps the surfaces beside the live result: the labelled one, the other filter's, and the stack's.
class Surveyor {
 public:
  Surveyor(Surfaces& surfaces, const Scene& scene, const Opened& opened, const Chooser& chooser,
           const Machine& background, Messenger& messenger);

  // Takes in finished work, and drops what is not of the input and the filter on display.
  void follow();
  void advance(bool wants_height_map);
  // Stops all work until the next `advance`.
  void pause();
  [[nodiscard]] bool is_busy() const { return companion_.is_busy() || height_map_.is_busy(); }

 private:
  void follow_truth();

  Surfaces& surfaces_;
  const Scene& scene_;
  const Opened& opened_;
  const Chooser& chooser_;
  SharedInput labelled_input_;
  std::shared_ptr<const Source> mapped_source_;
  HeightMapper mapper_;  // the height map's worker alone uses it
  Computed<Experiment, OtherSurface> companion_;
  Computed<HeightMapper::Wanted, std::shared_ptr<const HeightMap>> height_map_;
};

}  // namespace ks
