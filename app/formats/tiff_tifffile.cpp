// Python's tifffile, which describes its array as {"shape": [6, 2, 40, 56], "axes": "ZCYX"}.
#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <utility>

#include "app/formats/array_axes.hpp"
#include "app/formats/selecting.hpp"
#include "app/formats/tiff_planes.hpp"

namespace ks {

Array tifffile_array(std::string_view description) {
  if (!description.starts_with('{')) return {};
  const auto json = nlohmann::json::parse(description, nullptr, false);
  if (!json.contains("shape") || !json["shape"].is_array()) return {};
  Array array;
  for (const auto& side : json["shape"]) {
    if (!side.is_number_unsigned() || side < 1 || side > most_slices) return {};
    array.shape.push_back(side.get<i64>());
  }
  if (!json.contains("axes") || !json["axes"].is_string()) return array;
  // Its other letters, such as Q for an unknown axis, leave them all to be guessed.
  const std::string axes = lower_case(json["axes"].get<std::string>());
  const auto is_ours = [&](char axis) {
    return std::string_view("tzcyx").find(axis) != std::string_view::npos &&
           std::ranges::count(axes, axis) == 1;
  };
  if (axes.size() == array.shape.size() && axes.ends_with("yx") &&
      std::ranges::all_of(axes, is_ours))
    array.axes = axes;
  return array;
}

std::optional<std::vector<int>> tifffile_planes(std::string_view description, int pages,
                                                const Selection& selection, Contents& contents) {
  const Array array = tifffile_array(description);
  const std::vector<i64>& shape = array.shape;
  if (shape.size() < 3 || shape.size() > 5 ||
      !std::cmp_equal(Array{.shape = {shape.begin(), shape.end() - 2}}.bytes(), pages))
    return std::nullopt;
  Contents found;
  const std::string axes = select_axes(array, selection, found);
  if (!axes.ends_with("yx")) return std::nullopt;
  contents = found;

  std::map<char, std::pair<int, int>> sides{
      {'t', {1, 0}}, {'z', {1, 0}}, {'c', {1, 0}}};  // and steps
  for (int i = 0, step = pages; i + 2 < std::ssize(shape); ++i)
    sides[axes[i]] = {static_cast<int>(shape[i]), step /= static_cast<int>(shape[i])};
  const auto [times, time_step] = sides['t'];
  const auto [slices, slice_step] = sides['z'];
  const auto [channels, channel_step] = sides['c'];
  note_times(times, slices, contents);
  const int first = select_channel(channels, selection, contents) * channel_step;
  std::vector<int> planes;
  for (int t = 0; t < times; ++t) {
    for (int z = 0; z < slices; ++z) planes.push_back(first + t * time_step + z * slice_step);
  }
  return planes;
}

}  // namespace ks
