// How the GPU launches kernels, and what it knows of them.
#include <algorithm>
#include <array>
#include <utility>

#include "gpu/core/progress.hpp"
#include "gpu/device/card.hpp"

namespace ks {
namespace {

// A cautious guess at instructions a second over all threads.
double instruction_rate(const cudaDeviceProp& card) {
  constexpr double integer_lanes = 64;
  constexpr double slow_clock = 1.3e9;
  return card.multiProcessorCount * integer_lanes * slow_clock;
}

// A kernel gets more than 48 KiB of shared memory only if it asks. It asks for all that the GPU
// has, since other threads may launch it with other sizes.
void allow_shared_memory(KernelHandle kernel, std::size_t bytes, const cudaDeviceProp& card) {
  if (bytes <= card.sharedMemPerBlock) return;
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "describe a kernel");
  if (std::cmp_less_equal(bytes, attributes.maxDynamicSharedSizeBytes)) return;
  const auto room = static_cast<int>(card.sharedMemPerBlockOptin - attributes.sharedSizeBytes);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, room),
        "give a kernel more shared memory");
}

}  // namespace

bool Card::is_recording() const {
  cudaStreamCaptureStatus recording{};
  check(cudaStreamIsCapturing(stream(), &recording), "ask about a stream");
  return recording != cudaStreamCaptureStatusNone;
}

void Card::wait() const {
  if (!is_recording()) stream_.wait();
}

void Card::launch(KernelHandle kernel, const Grid& grid, void** arguments) const {
  allow_shared_memory(kernel, grid.shared_bytes, properties_);
  cudaLaunchAttribute cluster{cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {1, grid.cluster_height, 1};
  const cudaLaunchConfig_t configuration{grid.blocks,       grid.threads,
                                         grid.shared_bytes, stream(),
                                         &cluster,          grid.cluster_height > 1 ? 1U : 0U};
  check(cudaLaunchKernelExC(&configuration, kernel, arguments), "launch a kernel");
}

Launch Card::in_bands(Workload work, LaunchBand launch) const {
  constexpr double band_seconds = 0.03;
  const double fitting = band_seconds * instruction_rate(properties_) / work.instructions_per_item;
  if (fitting >= work.items) {
    return [work, whole = std::move(launch)](Progress&) { whole(0, work.items); };
  }
  const int band =
      ceil_div(work.items, ceil_div(work.items, std::max(1, static_cast<int>(fitting))));
  return [this, work, band, part = std::move(launch)](Progress& progress) {
    // Bands that are only being recorded, for their kernels' facts, cannot be waited for.
    const bool is_recorded = is_recording();
    // One band runs while the next is queued, so the GPU never idles between them.
    std::array<Event, 2> done;
    for (int first = 0; first < work.items; first += band) {
      part(first, std::min(band, work.items - first));
      if (is_recorded) continue;
      done[0].record(stream());
      done[1].wait();
      std::swap(done[0], done[1]);
      progress.report(static_cast<double>(first) / work.items);
    }
  };
}

int Card::f64_cost() const {
  int ratio = 0;
  check(cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, index_),
        "describe the GPU");
  return ratio;
}

int Card::resident_blocks(KernelHandle kernel, int threads) const {
  int per_multiprocessor = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_multiprocessor, kernel, threads, 0),
        "count the blocks that fit");
  return per_multiprocessor * properties_.multiProcessorCount;
}

bool Card::has_clusters(KernelHandle kernel) const {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "describe a kernel");
  return attributes.ptxVersion >= 90;
}

}  // namespace ks
