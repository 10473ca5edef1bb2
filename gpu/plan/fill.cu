#include <algorithm>

#include "gpu/device/launch.cuh"
#include "gpu/plan/fill.hpp"

namespace ks {
namespace {

template <class T>
__global__ void fill(Plane<T> plane, T value) {
  if (plane.contains(grid_x(), grid_y())) plane(grid_x(), grid_y()) = value;
}

}  // namespace

Launch prepare_fill(const Device& device, const View& view, double value) {
  return with_any_type(view.type, [&]<class T>(T) -> Launch {
    Plane<T> samples = view.as<T>();
    samples.width *= view.channels;
    const T sample = nearest_sample<T>(value);
    // A memset is quicker than a launch, and is what the built-in variants use for 0 and -1.
    const auto* bytes = reinterpret_cast<const u8*>(&sample);
    if (std::count(bytes, bytes + sizeof sample, *bytes) < std::ptrdiff_t{sizeof sample})
      return bind_kernel(device, fill<T>, grid_over(samples.width, view.height, {256, 1}), samples,
                         sample);
    return [&device, view, byte = *bytes](Progress&) { device.fill_rows(view, byte); };
  });
}

}  // namespace ks
