#include "gpu/core/progress.hpp"
#include "gpu/filters/surface/surface.hpp"

namespace ks::surface {
namespace {

template <class T>
i32 first_surface(Plane<const T> image, int x, const Params& params) {
  for (int y = params.skip; y + params.depth <= image.height; ++y) {
    bool all_bright = true;
    for (int row = y; row < y + params.depth && all_bright; ++row) {
      for (int column = x - 1; column <= x + 1; ++column) {
        if (image.contains(column, row)) all_bright &= image(column, row) >= params.threshold;
      }
    }
    if (all_bright) return y;
  }
  return gap;
}

}  // namespace

Launch prepare_reference(const Job& job) {
  return with_pixel_type(job.input.type, [&]<class T>(T) -> Launch {
    return [image = job.input.as<const T>(), rows = job.output.as<i32>(),
            params = Params(job.settings)](Progress& progress) {
      for (int x = 0; x < image.width; ++x) {
        progress.report(static_cast<double>(x) / image.width);
        rows(x, 0) = first_surface(image, x, params);
      }
    };
  });
}

}  // namespace ks::surface
