#include "app/stored/corrections_file.hpp"

#include <unistd.h>
#include <zlib.h>

#include <format>

#include "app/sources/samples.hpp"
#include "app/stored/json.hpp"
#include "app/stored/kept_file.hpp"

namespace ks {
namespace {

constexpr int corrections_format = 1;
constexpr int corrections_reading_format = 2;  // as in records

SourceOptions placing_of(const SourceOptions& options) {
  SourceOptions placing{.raw = options.raw,
                        .transpose = options.transpose,
                        .flip_x = options.flip_x,
                        .flip_y = options.flip_y,
                        .selection = options.selection};
  placing.selection.is_as_stored = false;
  if (placing.selection.channel == 0) placing.selection.channel.reset();
  return placing;
}

std::string checksum_of(const std::string& text) {
  return std::format("{:08x}", crc32_z(0, reinterpret_cast<const u8*>(text.data()), text.size()));
}

Json limit_json(const std::optional<Rectangle>& limit) {
  if (!limit) return {};
  return {{"columns", {limit->columns.first, limit->columns.last}},
          {"rows", {limit->rows.first, limit->rows.last}}};
}

std::array<int, 2> pair_from(const Json& json) {
  if (json.size() != 2 || !json.at(0).is_number_integer() || !json.at(1).is_number_integer())
    throw std::runtime_error(json.dump() + " is not two whole numbers");
  return {json_as<int>(json[0]), json_as<int>(json[1])};
}

Stretch stretch_from(const Json& json) {
  const auto [first, last] = pair_from(json);
  if (first < 0 || first > last || last >= largest_side)
    throw std::runtime_error(json.dump() + " is not a first and a last index");
  return {first, last};
}

std::optional<Rectangle> limit_from(const Json& holder) {
  const auto json = field<Json>(holder, "limit");
  if (json.is_null()) return std::nullopt;
  return Rectangle{stretch_from(json.at("columns")), stretch_from(json.at("rows"))};
}

void add_slice(const Json& json, Corrections& corrections) {
  const int slice = json_as<int>(json.at("slice"));
  if (corrections.slices.contains(slice))
    throw std::runtime_error(std::format("it lists slice {} twice", slice));
  SliceCorrections own{.limit = limit_from(json), .is_left_out = field<bool>(json, "left_out")};
  const auto gaps = field<Json>(json, "gaps");
  const auto pins = field<Json>(json, "pins");
  if (gaps.size() + pins.size() > largest_side)
    throw std::runtime_error(std::format("slice {} has more corrections than columns", slice));
  for (const Json& columns : gaps) own.add_gap(stretch_from(columns));
  for (const Json& pin : pins) own.add_pin({pair_from(pin)[0], pair_from(pin)[1]});
  corrections.set(slice, std::move(own));
}

void require_made_on(const Json& json, const CorrectedStack& stack) {
  const Size size{json_as<int>(json.at("width")), json_as<int>(json.at("height"))};
  const int count = json_as<int>(json.at("slice_count"));
  if (size != stack.slice || count != stack.slice_count) {
    throw std::runtime_error(std::format("it was made on {} × {}, and the input is {} × {}", count,
                                         size_text(size), stack.slice_count,
                                         size_text(stack.slice)));
  }
  const SourceOptions reading =
      placing_of(reading_from(field<Json>(json, "reading"), corrections_reading_format));
  if (reading != stack.reading) {
    throw std::runtime_error(
        "it was made with another --transpose, --flip, --channel, --dataset, --axes or --raw");
  }
}

}  // namespace

CorrectedStack::CorrectedStack(const Source& source, const Layout& grey)
    : slice{grey.width, grey.height},
      slice_count(source.slice_count()),
      reading(placing_of(source.options())) {}

Path usual_corrections_file(const Source& source) {
  const auto whole = [](const std::string& input) {
    std::error_code gone;
    return is_sample_name(input) ? Path(input) : std::filesystem::weakly_canonical(input, gone);
  };
  std::string names;
  for (const std::string& input : source.inputs()) names += whole(input).string() + '\n';
  // Each reading has a file of its own.
  const SourceOptions reading = placing_of(source.options());
  const std::string ending =
      (reading == SourceOptions{} ? "" : '.' + checksum_of(json_text(reading_json(reading)))) +
      ".corrections.json";
  const Path first = whole(source.inputs().front());
  Path in_state = state_folder() / "corrections" / (checksum_of(names) + ending);
  if (source.inputs().size() > 1 || !first.is_absolute()) return in_state;
  const Path beside = first.string() + ending;
  const auto exists = [](const Path& path) { return access(path.c_str(), F_OK) == 0; };
  return exists(beside) || (!exists(in_state) && access(first.parent_path().c_str(), W_OK) == 0)
             ? beside
             : in_state;
}

void require_inside(const Corrections& corrections, const CorrectedStack& stack) {
  const Rectangle whole{{0, stack.slice.width - 1}, {0, stack.slice.height - 1}};
  const auto require = [&](Pin pixel, const char* what) {
    if (whole.has(pixel)) return;
    throw std::runtime_error(std::format("{} reaches column {}, row {}, outside the {} of a slice",
                                         what, pixel.column, pixel.row, size_text(stack.slice)));
  };
  const auto require_limit = [&](const std::optional<Rectangle>& limit) {
    if (limit) require({limit->columns.last, limit->rows.last}, "a limit");
  };
  require_limit(corrections.limit);
  for (const auto& [slice, own] : corrections.slices) {
    if (slice < 0 || slice >= stack.slice_count)
      throw std::runtime_error(std::format("there is no slice {}", slice));
    for (const Pin pin : own.pins) require(pin, "a pin");
    for (const Stretch columns : own.gaps) require({columns.last, 0}, "a gap");
    require_limit(own.limit);
  }
}

std::string corrections_json(const Corrections& corrections, const CorrectedStack& stack) {
  Json json{{"format", corrections_format},
            {"width", stack.slice.width},
            {"height", stack.slice.height},
            {"slice_count", stack.slice_count},
            {"reading", reading_json(stack.reading)},
            {"limit", limit_json(corrections.limit)},
            {"slices", Json::array()}};
  for (const auto& [slice, own] : corrections.slices) {
    Json entry{{"slice", slice},
               {"pins", Json::array()},
               {"gaps", Json::array()},
               {"limit", limit_json(own.limit)},
               {"left_out", own.is_left_out}};
    for (const Pin pin : own.pins) entry["pins"].push_back({pin.column, pin.row});
    for (const Stretch columns : own.gaps) entry["gaps"].push_back({columns.first, columns.last});
    json["slices"].push_back(std::move(entry));
  }
  return json_text(json);
}

Corrections parse_corrections(std::string_view text, const CorrectedStack& stack) {
  Corrections corrections;
  read_json(text, "file of corrections", [&](const Json& json) {
    require_format(json, corrections_format);
    require_made_on(json, stack);
    corrections.limit = limit_from(json);
    for (const Json& slice : json.at("slices")) add_slice(slice, corrections);
  });
  require_inside(corrections, stack);
  return corrections;
}

Corrections load_corrections(const Path& path, const CorrectedStack& stack) {
  return naming_file(path, [&] {
    return parse_corrections(as_text(InputFile(path).start(largest_json_bytes)), stack);
  });
}

}  // namespace ks
