#include "gpu/cpu/reference.hpp"

#include <memory>

#include "gpu/core/image.hpp"
#include "gpu/filters/erode/erode.hpp"

namespace ks::erode {
namespace {

template <class T>
T extreme_around(Plane<const T> in, int x, int y, const Params& params, Extreme extreme) {
  T best = in(x, y);
  for (int row = y - params.radius_y; row <= y + params.radius_y; ++row) {
    for (int column = x - params.radius_x; column <= x + params.radius_x; ++column) {
      const bool is_inside = in.contains(column, row);
      if (!is_inside && !params.zero_border) continue;
      const T sample = is_inside ? in(column, row) : T{0};
      if (std::isnan(best) || (extreme == Extreme::min ? sample < best : sample > best))
        best = sample;
    }
  }
  return best;
}

}  // namespace

Launch prepare_reference(const Job& job) {
  const Params params(job.settings);
  std::vector<Launch> steps;
  View from = job.input;
  const auto add_step = [&]<class T>(T, bool is_last, const auto& definition) {
    const auto scratch = is_last ? nullptr : std::make_shared<Image>(from);
    const View to = is_last ? job.output : scratch->view();
    steps.push_back(owning(pixel_by_pixel<T>(from, to, definition), scratch));
    from = to;
  };
  with_pixel_type(job.input.type, [&]<class T>(T zero) {
    if (params.threshold) {
      add_step(zero, false, [threshold = *params.threshold](Plane<const T> in, int x, int y) {
        return in(x, y) >= threshold ? full_scale<T> : T{0};
      });
    }
    for (const Extreme& extreme : params.passes) {
      add_step(zero, &extreme == &params.passes.back(),
               [params, extreme](Plane<const T> in, int x, int y) {
                 return extreme_around(in, x, y, params, extreme);
               });
    }
  });
  return in_sequence(std::move(steps));
}

}  // namespace ks::erode
