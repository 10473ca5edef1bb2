// ImageJ's hyperstacks, whose pages go through the channels, then the slices, then the times.
#include <cmath>

#include "app/formats/lengths.hpp"
#include "app/formats/selecting.hpp"
#include "app/formats/text_fields.hpp"
#include "app/formats/tiff_planes.hpp"

namespace ks {

std::optional<std::vector<int>> imagej_planes(std::string_view description, int pages,
                                              PixelsPerUnit resolution, const Selection& selection,
                                              Contents& contents) {
  if (!description.starts_with("ImageJ")) return std::nullopt;
  const TextFields fields(description, '=');
  const auto unit = [&](std::string_view key) {
    return micrometres_in(fields[key].empty() ? fields["unit"] : fields[key]);
  };
  // ImageJ's unit overrules the tag's, unless it is µm and the tag's is cm.
  const double scale = resolution.is_per_centimetre && unit("unit") == 1 ? 1e4 : 1;
  if (resolution.across > 0 && resolution.down > 0) {
    contents.spacing = spacing_of(
        scale * unit("unit") / resolution.across, scale * unit("yunit") / resolution.down,
        unit("zunit") * std::abs(parse_number(fields["spacing"]).value_or(0)));
  }
  if (contents.spacing && resolution.is_per_centimetre && scale * unit("unit") != 1e4)
    contents.notes.emplace_back(
        "its resolution is taken per ImageJ's unit, though its tag says per cm");
  if (fields["cf"] == "0") {  // a calibration that is a straight line
    contents.rescales = {
        rescale_of(parse_number(fields["c1"]).value_or(1), parse_number(fields["c0"]).value_or(0))};
  }
  const auto count = [&](std::string_view key) {
    return std::max(parse_int(fields[key]).value_or(1), 1);
  };
  const int channels = count("channels");
  // Pages that another program took out of a stack keep its description.
  if (count("images") != pages || pages % channels != 0) return std::nullopt;
  note_times(count("frames"), count("slices"), contents);
  std::vector<int> planes;
  for (int page = select_channel(channels, selection, contents); page < pages; page += channels)
    planes.push_back(page);
  return planes;
}

}  // namespace ks
