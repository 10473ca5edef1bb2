#include <algorithm>
#include <format>
#include <functional>
#include <ranges>
#include <vector>

#include "app/formats/formats.hpp"
#include "app/formats/stored_array.hpp"

namespace ks {
namespace {

struct NpyHeader {
  Encoding encoding;
  bool is_fortran = false;
  std::vector<i64> shape;
  u64 offset = 0;
};

// The text after "'key':", up to the first of `ends`.
std::string_view header_field(std::string_view dictionary, std::string_view key,
                              std::string_view ends) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) {
    throw std::runtime_error(std::format("the .npy header is damaged (it has no {})", key));
  }
  std::string_view value = dictionary.substr(colon + 1);
  value.remove_prefix(std::min(value.find_first_not_of(" '\"("), value.size()));
  return value.substr(0, value.find_first_of(ends));
}

Encoding parse_encoding(std::string_view descr) {
  Encoding encoding{'?'};
  if (descr.size() == 3)
    encoding = {descr[1] == 'b' ? 'u' : descr[1], descr[2] - '0', descr[0] == '>'};
  if (!encoding.is_known()) {
    throw std::runtime_error(
        std::format("it holds '{}', and only integers and real floats can be read", descr));
  }
  return encoding;
}

std::vector<i64> parse_shape(std::string_view text) {
  std::vector<i64> shape;
  for (const auto part : std::views::split(text, ',')) {
    std::string digits(part.begin(), part.end());
    std::erase_if(digits, [](char c) { return c == ' ' || c == 'L'; });
    if (digits.empty()) continue;
    const auto length = parse_number(digits);
    if (!length || !(*length >= 0))
      throw std::runtime_error("the .npy header is damaged (its shape is not numbers)");
    shape.push_back(static_cast<i64>(std::min(*length, 1e18)));
  }
  return shape;
}

void check_shape(const std::vector<i64>& shape) {
  if (shape.empty() || shape.size() > 3) {
    throw std::runtime_error(std::format(
        "it has {} dimensions, and a series has 1, an image 2 and a stack 3", shape.size()));
  }
  if (shape.size() > 1) checked_layout(SampleType::u8, shape.back(), shape[shape.size() - 2], 1);
  const i64 most = shape.size() == 1 ? longest_series : most_slices;
  if (shape.size() != 2 && (shape[0] < 1 || shape[0] > most)) {
    throw std::runtime_error(std::format("it has {} {}, and must have 1 to {}", shape[0],
                                         shape.size() == 1 ? "values" : "slices", most));
  }
}

NpyHeader read_npy_header(const InputFile& file) {
  const std::vector<u8> preamble = file.part(0, 12);
  const bool is_version_1 = preamble[6] == 1;
  const u64 start = is_version_1 ? 10 : 12;
  const u64 length = is_version_1 ? number_at<u16>(preamble, 8) : number_at<u32>(preamble, 8);
  const std::vector<u8> text = file.part(start, length);
  const std::string_view dictionary = as_text(text);
  NpyHeader header{parse_encoding(header_field(dictionary, "descr", "'\"")),
                   header_field(dictionary, "fortran_order", ",} ") == "True",
                   parse_shape(header_field(dictionary, "shape", ")")), start + length};
  check_shape(header.shape);
  u64 bytes = static_cast<u64>(header.encoding.bytes);
  for (const i64 side : header.shape) bytes *= static_cast<u64>(side);
  file.require(header.offset, bytes);
  return header;
}

SampleType series_type(Encoding encoding) {
  if (encoding.bytes == 4 && encoding.kind != 'u')
    return encoding.kind == 'f' ? SampleType::f32 : SampleType::i32;
  return SampleType::f64;
}

std::string shape_text(const Outputs& outputs) {
  const Layout& layout = outputs.layout;
  const std::string slices = outputs.is_stack ? std::format("{}, ", outputs.count) : "";
  if (outputs.kind == OutputKind::image) {
    return std::format("{}{}, {}{}", slices, layout.height, layout.width,
                       layout.channels > 1 ? std::format(", {}", layout.channels) : "");
  }
  if (outputs.kind == OutputKind::matches) {
    return std::format("{}{}, {}, {}, 2", slices, layout.height, layout.width, layout.channels / 2);
  }
  return std::format("{}{},", slices, layout.width);
}

}  // namespace

Pages open_npy(const InputFile& file) {
  NpyHeader header = read_npy_header(file);
  const std::size_t dimensions = header.shape.size();
  header.shape.insert(header.shape.begin(), 3 - dimensions, 1);
  const Contents contents{static_cast<int>(header.shape[0]), dimensions == 3, dimensions == 1};
  const StoredArray array{
      header.encoding,
      {contents.is_series ? series_type(header.encoding) : header.encoding.pixel_type(),
       static_cast<int>(header.shape[2]), static_cast<int>(header.shape[1])},
      header.offset};
  if (header.is_fortran && !contents.is_series)
    return {contents, fortran_order_reader(array, contents.pages)};
  return {contents, std::bind_front(&StoredArray::read, array)};
}

Image read_npy_output(const InputFile& file) {
  NpyHeader header = read_npy_header(file);
  std::vector<i64>& shape = header.shape;
  if (shape.size() == 1) shape.insert(shape.begin(), 1);
  shape.resize(3, 1);
  if (shape[2] > 4) throw std::runtime_error("it is a stack, and an output has at most 4 channels");
  const auto [height, width, channels] = std::array{shape[0], shape[1], shape[2]};
  Decoded output{Image({SampleType::f64, static_cast<int>(width), static_cast<int>(height),
                        static_cast<int>(channels)})};
  const auto bytes = static_cast<std::size_t>(header.encoding.bytes);
  const std::vector<u8> samples = file.part(header.offset, bytes * height * width * channels);
  for (int y = 0; y < height; ++y) {
    for (int c = 0; c < channels; ++c) {
      const i64 first = header.is_fortran ? c * width * height + y : y * width * channels + c;
      decode_samples(&samples[first * bytes], bytes * (header.is_fortran ? height : channels),
                     header.encoding, static_cast<int>(width), output, c, y,
                     static_cast<int>(channels));
    }
  }
  return std::move(output.image);
}

void write_npy(std::FILE* file, const Outputs& outputs) {
  const SampleType type = outputs.layout.type;
  std::string dictionary = std::format(
      "{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}), }}",
      size_of(type) == 1 ? '|' : '<', name_of(type)[0], size_of(type), shape_text(outputs));
  // Version 1.0, with the samples from byte 128 on.
  constexpr char dictionary_length = 118;
  dictionary.resize(dictionary_length - 1, ' ');
  write_all(file, std::string{'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, dictionary_length, 0} +
                      dictionary + '\n');
  for (int slice = 0; slice < outputs.count; ++slice) {
    const Image output = outputs.produce(slice);
    for (int y = 0; y < output.height(); ++y) write_all(file, output.row(y));
  }
}

}  // namespace ks
