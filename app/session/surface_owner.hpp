#pragma once

#include "app/session/chooser.hpp"
#include "app/session/computed.hpp"
#include "app/session/height_mapper.hpp"

namespace ks {

// Keeps the surfaces beside the live result: the labelled one, the other filter's, the reviewed one
// and the stack's.
class SurfaceOwner {
 public:
  SurfaceOwner(Surfaces& surfaces, const Scene& scene, const Opened& opened, const Chooser& chooser,
               const Machine& background, Messenger& messenger);

  // Takes in finished work, and drops what is not of the input and the filter on display.
  void follow();
  void advance(bool wants_height_map);
  // Stops all work until the next `advance`.
  void pause();
  [[nodiscard]] bool is_busy() const {
    return companion_.is_busy() || height_map_.is_busy() || review_.is_busy() || samples_.is_busy();
  }

  void apply(edit::GoToDoubt) { seeks_doubt_ = true; }
  // The slice that was asked for in that way, once the whole stack has been reviewed.
  std::optional<int> take_doubtful_slice();

 private:
  struct Reviewed {
    Experiment experiment;
    int slice;
    std::shared_ptr<StackReviewer> reviewer;
    SharedCorrections corrections;
    bool operator==(const Reviewed&) const = default;
  };
  using LimitedInput = std::pair<SharedInput, Rectangle>;

  void follow_truth();
  void follow_review();

  Surfaces& surfaces_;
  const Scene& scene_;
  const Opened& opened_;
  const Chooser& chooser_;
  Messenger& messenger_;
  SharedInput labelled_input_;
  std::shared_ptr<const Source> mapped_source_;
  std::shared_ptr<StackReviewer> reviewer_;  // null unless the chosen filter reviews
  HeightMapper::Wanted reviewer_is_for_;
  bool seeks_doubt_ = false;
  std::weak_ptr<const HeightMap> ranked_;  // by which this slice was gone to
  int last_doubtful_slice_ = 0;
  HeightMapper mapper_;  // the height map's worker alone uses it
  Computed<Experiment, OtherSurface> companion_;
  Computed<HeightMapper::Wanted, std::shared_ptr<const HeightMap>> height_map_;
  Computed<Reviewed, ReviewedSurface> review_;
  Computed<LimitedInput, Samples> samples_;
};

}  // namespace ks
