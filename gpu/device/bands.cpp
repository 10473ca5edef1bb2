#include "gpu/device/bands.hpp"

#include <algorithm>
#include <array>

#include "gpu/core/progress.hpp"
#include "gpu/device/card.hpp"

namespace ks {

Launch in_bands(const Card& card, Workload work, std::function<void(int, int)> launch) {
  constexpr double band_seconds = 0.03;
  const double fitting = band_seconds * card.instruction_rate() / work.instructions_per_item;
  if (fitting >= work.items) {
    return [work, whole = std::move(launch)](Progress&) { whole(0, work.items); };
  }
  const int band =
      ceil_div(work.items, ceil_div(work.items, std::max(1, static_cast<int>(fitting))));
  return [&card, work, band, part = std::move(launch)](Progress& progress) {
    // Bands that are only being recorded, for their kernels' facts, cannot be waited for.
    cudaStreamCaptureStatus recording{};
    check(cudaStreamIsCapturing(card.stream(), &recording), "ask about a stream");
    // One band runs while the next is queued, so the card never idles between them.
    std::array<Event, 2> done;
    for (int first = 0; first < work.items; first += band) {
      part(first, std::min(band, work.items - first));
      if (recording != cudaStreamCaptureStatusNone) continue;
      done[0].record(card.stream());
      done[1].wait();
      std::swap(done[0], done[1]);
      progress.report(static_cast<double>(first) / work.items);
    }
  };
}

}  // namespace ks
