// NRRD, with its samples raw, in gzip or as text, behind the header or in a file of their own.
#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>

#include "app/formats/array_axes.hpp"
#include "app/formats/array_pages.hpp"
#include "app/formats/formats.hpp"
#include "app/formats/lengths.hpp"
#include "app/formats/selecting.hpp"
#include "app/formats/text_fields.hpp"

namespace ks {
namespace {

constexpr u64 longest_nrrd_header = 1 << 20;

// No message quotes a header, which may hold a patient's name.
[[noreturn]] void throw_damaged_field(std::string_view field) {
  throw std::runtime_error(
      std::format("the NRRD header is damaged or cut short (see its {})", field));
}

// The words of a field, where (a vector) or a "quoted text" is one, without its brackets.
std::vector<std::string> nrrd_items(std::string_view text) {
  std::vector<std::string> items;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t", at)) != std::string_view::npos;) {
    const std::string_view ends = text[at] == '(' ? ")" : text[at] == '"' ? "\"" : " \t";
    if (ends.size() == 1) ++at;
    const std::size_t end = std::min(text.find_first_of(ends, at), text.size());
    items.emplace_back(text.substr(at, end - at));
    at = end + 1;
  }
  return items;
}

std::string nrrd_item(const TextFields& fields, std::string_view key, std::size_t index) {
  const std::vector<std::string> items = nrrd_items(fields[key]);
  return index < items.size() ? lower_case(items[index]) : "";
}

Encoding nrrd_encoding(const TextFields& fields) {
  std::string type = lower_case(fields["type"]);
  const bool is_unsigned = type.starts_with('u');
  for (const std::string_view prefix : {"unsigned", "signed", "u"}) {
    if (type.starts_with(prefix)) type.erase(0, prefix.size());
  }
  std::erase(type, ' ');
  if (type.ends_with("_t")) type.resize(type.size() - 2);
  static const std::map<std::string, int> sizes{
      {"char", 1},  {"int8", 1},  {"short", 2},    {"shortint", 2},    {"int16", 2}, {"int", 4},
      {"int32", 4}, {"int64", 8}, {"longlong", 8}, {"longlongint", 8}, {"float", 4}, {"double", 8}};
  if (!sizes.contains(type)) throw_damaged_field("type");
  const bool is_real = type == "float" || type == "double";
  return {is_real       ? 'f'
          : is_unsigned ? 'u'
                        : 'i',
          sizes.at(type), lower_case(fields["endian"]) == "big"};
}

// What an axis is if it is no direction in space; else 0.
char stated_axis(const TextFields& fields, const std::vector<i64>& shape, std::size_t axis) {
  const std::string kind = nrrd_item(fields, "kinds", axis);
  const i64 side = shape[axis];
  if (kind == "time" && shape.size() > 3) return 't';
  if (shape.size() < 3 || kind == "domain" || kind == "space") return 0;
  const bool can_be_colours = side == 3 || side == 4;
  if (kind.ends_with("color")) return can_be_colours ? 's' : 'c';
  const bool is_stated = (!kind.empty() && kind != "???" && kind != "none") ||
                         nrrd_item(fields, "spacedirections", axis) == "none";
  if (is_stated) return side <= 4 || shape.size() > 3 ? 'c' : 0;
  if (axis > 0 || !looks_like_channels(side, shape[1], shape[2])) return 0;
  return can_be_colours ? 's' : 'c';
}

std::string nrrd_axes(const TextFields& fields, const std::vector<i64>& shape) {
  std::string axes;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    const char axis = stated_axis(fields, shape, i);
    const bool is_taken = axes.find_first_of(axis == 't' ? "t" : "cs") != std::string::npos;
    axes += axis == 0 || is_taken ? '?' : axis;
  }
  for (const char axis : std::string_view("xyztc")) {
    const std::size_t free = axes.find('?');
    if (free != std::string::npos && axes.find(axis) == std::string::npos) axes[free] = axis;
  }
  return axes;
}

// 3D Slicer and ITK name a patient's space, such as "left-posterior-superior" or "RAS", and mean
// mm.
bool implies_millimetres(const TextFields& fields) {
  const std::string space = lower_case(fields["space"]);
  return fields["spaceunits"].empty() &&
         (space.find("superior") != std::string::npos || space.starts_with("ras") ||
          space.starts_with("las") || space.starts_with("lps"));
}

struct NrrdStep {
  double length = 0;
  double unit = 0;  // in µm
};

NrrdStep nrrd_step(const TextFields& fields, std::size_t axis) {
  std::string direction = nrrd_item(fields, "spacedirections", axis);
  if (direction.empty()) {
    return {std::abs(parse_number(nrrd_item(fields, "spacings", axis)).value_or(0)),
            micrometres_in(nrrd_item(fields, "units", axis))};
  }
  std::erase(direction, ' ');
  double length = 0;
  double micrometres = 0;
  for (std::size_t i = 0; const auto part : std::views::split(direction, ',')) {
    const double along = parse_number({part.begin(), part.end()}).value_or(0);
    length = std::hypot(length, along);
    micrometres =
        std::hypot(micrometres, along * micrometres_in(nrrd_item(fields, "spaceunits", i)));
    if (++i == 4) break;
  }
  return {length, length > 0 ? micrometres / length : 0};
}

// Steps of 1 are what a writer puts where it knows none.
void settle_unitless_steps(const TextFields& fields, Contents& contents) {
  const auto step = [&](char axis) {
    return nrrd_step(fields, contents.selectable.axes.find(axis)).length;
  };
  if (!implies_millimetres(fields) || (step('x') == 1 && step('y') == 1)) {
    note_unitless(step('x'), step('y'), contents);
    return;
  }
  contents.spacing = spacing_of(1000 * step('x'), 1000 * step('y'), 1000 * step('z'));
  if (contents.spacing)
    contents.notes.emplace_back(
        "its spacing has no unit, and is taken as mm, as 3D Slicer means it");
}

Array nrrd_array(const TextFields& fields) {
  Array array{.encoding = nrrd_encoding(fields), .is_fortran = true};
  for (const std::string& item : nrrd_items(fields["sizes"])) {
    const int side = parse_int(item).value_or(0);
    if (side < 1) throw_damaged_field("sizes");
    array.shape.push_back(side);
  }
  if (parse_int(fields["dimension"]) != std::ssize(array.shape))
    throw_damaged_field("dimension and sizes");
  if (array.shape.size() > 5) return array;  // to be refused
  array.axes = nrrd_axes(fields, array.shape);
  for (std::size_t i = 0; i < array.shape.size(); ++i) {
    const NrrdStep step = nrrd_step(fields, i);
    array.steps.push_back(step.length * step.unit);
  }
  return array;
}

u64 after_lines(const InputFile& file, u64 offset, int lines) {
  if (lines <= 0) return offset;
  const std::vector<u8> text =
      file.part(offset, std::min(file.size() - offset, longest_nrrd_header));
  std::size_t at = 0;
  for (int i = 0; i < lines; ++i) {
    at = as_text(text).find('\n', at) + 1;
    if (at == 0) throw_cut_short();
  }
  return offset + at;
}

void append_sample(std::vector<u8>& samples, Encoding encoding, std::string_view word) {
  const std::optional<double> value = parse_number(word);
  const int bits = 8 * encoding.bytes - (encoding.kind == 'i' ? 1 : 0);
  const double limit = std::exp2(std::min(bits, 63));
  const bool is_in_range = value && *value < limit && *value >= (encoding.kind == 'i' ? -limit : 0);
  if (!value || (encoding.kind != 'f' && !is_in_range))
    throw std::runtime_error("the NRRD is damaged (a sample is not a number of its type)");
  const auto append = [&](auto sample) {
    const auto* bytes = reinterpret_cast<const u8*>(&sample);
    samples.insert(samples.end(), bytes,
                   bytes + std::min<std::size_t>(sizeof sample, encoding.bytes));
  };
  if (encoding.kind != 'f') {
    append(static_cast<i64>(*value));
  } else if (encoding.bytes == 4) {
    append(static_cast<float>(*value));
  } else {
    append(*value);
  }
}

// Text cannot be entered at a slice, so it is read whole.
Pages text_array_pages(const InputFile& file, u64 offset, Array array, const Selection& selection) {
  array.encoding.is_swapped = false;
  const auto samples = std::make_shared<std::vector<u8>>();
  Pages pages = array_pages(array, selection, Access::direct, [samples, array] {
    return samples_in(memory_stream(samples), 0, array);
  });
  file.require(offset, array.bytes() / array.encoding.bytes);
  require_host_memory(array.bytes());
  const std::vector<u8> bytes = file.part(offset, file.size() - offset);
  const std::string_view text = as_text(bytes);
  constexpr std::string_view separators = " \t\r\n\v\f,";
  for (std::size_t end = 0; samples->size() < array.bytes();) {
    const std::size_t start = text.find_first_not_of(separators, end);
    if (start == std::string_view::npos) throw_cut_short();
    end = text.find_first_of(separators, start);
    append_sample(*samples, array.encoding, text.substr(start, end - start));
  }
  return pages;
}

Pages nrrd_pages(const InputFile& file, u64 start, const TextFields& fields, const Array& array,
                 const Selection& selection) {
  const std::string encoding = lower_case(fields["encoding"]);
  const u64 data_start = after_lines(file, start, parse_int(fields["lineskip"]).value_or(0));
  const int skip = parse_int(fields["byteskip"]).value_or(0);
  if (encoding == "raw") {
    // -1 puts the samples at the file's end.
    file.require(data_start, skip < 0 ? array.bytes() : 0);
    return plain_array_pages(file, skip < 0 ? file.size() - array.bytes() : data_start + skip,
                             array, selection);
  }
  if (skip < 0) throw_damaged_field("byte skip");
  if (encoding == "gzip" || encoding == "gz")
    return gzip_array_pages(file, data_start, skip, array, selection);
  if (encoding == "ascii" || encoding == "text" || encoding == "txt")
    return text_array_pages(file, data_start + skip, array, selection);
  if (encoding != "bzip2" && encoding != "bz2" && encoding != "hex")
    throw_damaged_field("encoding");
  throw std::runtime_error("an NRRD in " + encoding + " cannot be read: save it as raw or gzip");
}

}  // namespace

Pages open_nrrd(const InputFile& file, const Selection& selection) {
  const std::vector<u8> start = file.start(longest_nrrd_header);
  const std::string_view text = as_text(start);
  const std::size_t end = std::min(text.find("\n\n"), text.find("\n\r\n"));
  const TextFields fields(text.substr(0, end), ':');
  const Array array = nrrd_array(fields);
  Pages pages;
  if (const std::string name = fields["datafile"]; name.empty()) {
    if (end == std::string_view::npos) throw_cut_short();
    pages = nrrd_pages(file, text.find('\n', end + 1) + 1, fields, array, selection);
  } else if (name.starts_with("LIST") ||
             (name.find('%') != std::string::npos && nrrd_items(name).size() >= 4)) {
    throw std::runtime_error(
        "an NRRD with several data files cannot be read: open their folder with --raw");
  } else {
    const Path data = file.path().parent_path() / name;
    pages =
        naming_file(data, [&] { return nrrd_pages(InputFile(data), 0, fields, array, selection); });
    pages.contents.other_files = {data};
  }
  if (!pages.contents.spacing) settle_unitless_steps(fields, pages.contents);
  return pages;
}

}  // namespace ks
