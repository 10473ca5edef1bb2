#include "app/formats/slice_order.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "app/formats/selecting.hpp"

namespace ks {
namespace {

// To 0.1 µm, since the positions of two echoes may differ in their last digits.
Vector3 rounded_position(const SlicePlace& slice) {
  Vector3 position = slice.position.value_or(Vector3{});
  for (double& part : position) part = std::round(1e4 * part);
  return position;
}

Vector3 way_between(const SlicePlace& from, const SlicePlace& to) {
  Vector3 way{};
  std::ranges::transform(*to.position, *from.position, way.begin(), std::minus{});
  return way;
}

// From end to end, up the coordinate in which the positions differ most.
Vector3 extent_of(const std::vector<SlicePlace>& slices) {
  Vector3 extent{};
  double widest = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto [least, greatest] =
        std::ranges::minmax_element(slices, {}, [i](const auto& it) { return it.position->at(i); });
    const Vector3 way = way_between(*least, *greatest);
    if (way.at(i) > widest) extent = way;
    widest = std::max(widest, way.at(i));
  }
  return extent;
}

// Sorts slices at distinct positions, unless they are no stack. Their numbers say from which end.
double sort_along_stack(std::vector<SlicePlace>& slices, Contents& contents) {
  const Vector3 extent = extent_of(slices);
  const std::optional<Vector3> normal = slices[0].normal;
  const double share = upright_share(normal, extent);
  const Vector3 axis = share < 1 ? *normal : extent;
  const double scale = std::copysign(1 / length_of(axis), dot(axis, extent));
  std::vector<SlicePlace> sorted = slices;
  std::ranges::sort(sorted, {}, [&](const auto& it) { return scale * dot(axis, *it.position); });
  std::vector<double> steps;
  double path = 0;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const Vector3 way = way_between(sorted[i - 1], sorted[i]);
    steps.push_back(scale * dot(axis, way));
    path += length_of(way);
  }
  std::ranges::sort(steps);
  const double depth = std::reduce(steps.begin(), steps.end());
  if (steps.front() <= 0 || (!normal && path > 1.01 * depth)) return 0;
  if (std::ranges::adjacent_find(sorted, std::less_equal{}, &SlicePlace::number) == sorted.end())
    std::ranges::reverse(sorted);
  slices = std::move(sorted);
  note_shear(share, contents);
  // Positions are rounded as text, so the mean of even steps is more exact than any one of them.
  if (steps.back() < 1.5 * steps.front()) return depth / static_cast<double>(steps.size());
  contents.notes.emplace_back("its slices are not evenly spaced, so some may be missing");
  return steps[(steps.size() - 1) / 2];
}

}  // namespace

void keep_one_kind(std::vector<SlicePlace>& slices, const Selection& selection,
                   Contents& contents) {
  std::map<Vector3, std::set<SliceKind>> by_position;
  std::set<SliceKind> seen;
  std::vector<SliceKind> kinds;
  bool is_overlaid = false;
  for (const SlicePlace& slice : slices) {
    std::set<SliceKind>& here = by_position[rounded_position(slice)];
    here.insert(slice.kind);
    is_overlaid |= here.size() > 1;
    if (seen.insert(slice.kind).second) kinds.push_back(slice.kind);
  }
  if (!is_overlaid || selection.is_as_stored) return;
  std::ranges::stable_sort(kinds, {}, &SliceKind::first);
  contents.notes.emplace_back(
      "its echoes, or other kinds of image at the same positions, are taken as channels");
  const SliceKind& chosen =
      kinds[select_channel(static_cast<int>(kinds.size()), selection, contents)];
  std::erase_if(slices, [&](const SlicePlace& it) { return it.kind != chosen; });
}

std::optional<double> order_by_position(std::vector<SlicePlace>& slices, Contents& contents) {
  if (slices.size() < 2) return std::nullopt;
  if (std::ranges::any_of(slices, [&first = slices[0].normal](const SlicePlace& it) {
        return first && it.normal && std::abs(dot(*first, *it.normal)) < least_parallel_cosine;
      })) {
    contents.notes.emplace_back("its slices are not parallel, so there is no step between them");
    return 0;
  }
  if (!std::ranges::all_of(slices, [](const auto& it) { return it.position.has_value(); }))
    return std::nullopt;
  std::map<Vector3, std::size_t> visits;
  std::vector<std::vector<SlicePlace>> times;
  for (const SlicePlace& slice : slices) {
    const std::size_t time = visits[rounded_position(slice)]++;
    if (time == times.size()) times.emplace_back();
    times[time].push_back(slice);
  }
  if (visits.size() == 1) return std::nullopt;
  if (times.back().size() < visits.size()) {
    contents.notes.emplace_back("some of its slices lie at the same position");
    return std::nullopt;
  }
  const double step = sort_along_stack(times[0], contents);
  if (step == 0) return 0;
  note_times(std::ssize(times), std::ssize(visits), contents);
  for (std::size_t i = 0; const SlicePlace& slice : times[0]) visits[rounded_position(slice)] = i++;
  for (std::size_t time = 0; time < times.size(); ++time) {
    for (const SlicePlace& slice : times[time])
      slices[time * visits.size() + visits[rounded_position(slice)]] = slice;
  }
  return step;
}

}  // namespace ks
