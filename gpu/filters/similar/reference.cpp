#include <algorithm>

#include "gpu/core/progress.hpp"
#include "gpu/filters/similar/similar.hpp"

namespace ks::similar {
namespace {

struct Candidate {
  float difference;  // exact for integers too: they stay below 2^24
  int squared_distance;
  int dy;
  int dx;

  auto operator<=>(const Candidate&) const = default;
};

template <class T>
void collect(const Job& job, int x, int y, int radius, std::vector<Candidate>& candidates) {
  const Plane<const T> image = job.input.as<const T>();
  const int channels = job.input.channels;
  candidates.clear();
  for (int dy = -radius; dy <= radius; ++dy) {
    for (int dx = -radius; dx <= radius; ++dx) {
      if ((dx == 0 && dy == 0) || !image.contains(x + dx, y + dy)) continue;
      float sum = 0;
      for (int c = 0; c < channels; ++c) {
        sum += std::abs(static_cast<float>(image(x * channels + c, y)) -
                        static_cast<float>(image((x + dx) * channels + c, y + dy)));
      }
      if (!std::isnan(sum)) candidates.push_back({sum, dx * dx + dy * dy, dy, dx});
    }
  }
}

}  // namespace

Launch prepare_reference(const Job& job) {
  const auto collect_candidates =
      with_pixel_type(job.input.type, []<class T>(T) { return &collect<T>; });
  return [job, collect_candidates, params = Params(job.settings)](Progress& progress) {
    const Plane<Offset> matches = job.output.as<Offset>();
    std::vector<Candidate> candidates;
    for (int y = 0; y < matches.height; ++y) {
      for (int x = 0; x < matches.width; ++x) {
        progress.report(static_cast<double>(y) / matches.height);
        collect_candidates(job, x, y, params.radius, candidates);
        const int found = std::min(params.k, static_cast<int>(candidates.size()));
        std::partial_sort(candidates.begin(), candidates.begin() + found, candidates.end());
        for (int slot = 0; slot < params.k; ++slot) {
          const Candidate match = slot < found ? candidates[slot] : Candidate{};
          matches(x * params.k + slot, y) = {static_cast<i8>(match.dx), static_cast<i8>(match.dy)};
        }
      }
    }
  };
}

}  // namespace ks::similar
