#include "app/io/decoding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <format>
#include <utility>

namespace ks {
namespace {

template <class Stored, class T>
void convert(const u8* from, std::size_t step, bool is_swapped, int count, T* to,
             std::ptrdiff_t to_step) {
  for (int i = 0; i < count; ++i, from += step) {
    std::array<u8, sizeof(Stored)> bytes{};
    std::copy_n(from, bytes.size(), bytes.begin());
    if (is_swapped) std::ranges::reverse(bytes);
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an i8 is a number here
    to[i * to_step] = static_cast<T>(std::bit_cast<Stored>(bytes));
  }
}

template <class T>
auto converter(Encoding encoding) {
  const auto by_size = [&](auto one, auto two, auto four, auto eight) {
    return encoding.bytes == 1   ? one
           : encoding.bytes == 2 ? two
           : encoding.bytes == 4 ? four
                                 : eight;
  };
  if (encoding.kind == 'u')
    return by_size(convert<u8, T>, convert<u16, T>, convert<u32, T>, convert<u64, T>);
  if (encoding.kind == 'i')
    return by_size(convert<i8, T>, convert<i16, T>, convert<i32, T>, convert<i64, T>);
  return encoding.bytes == 2   ? convert<_Float16, T>
         : encoding.bytes == 4 ? convert<float, T>
                               : convert<double, T>;
}

}  // namespace

void throw_cut_short() {
  throw std::runtime_error("the file is cut short");
}

Layout checked_layout(SampleType type, i64 width, i64 height, int channels) {
  if (width < 1 || height < 1 || width > largest_side || height > largest_side) {
    throw std::runtime_error(std::format("it is {}×{}, and each side must be 1 to {} pixels", width,
                                         height, largest_side));
  }
  return {type, static_cast<int>(width), static_cast<int>(height), channels};
}

Bytes part_of(Bytes file, u64 offset, u64 size) {
  if (offset > file.size() || size > file.size() - offset) throw_cut_short();
  return file.subspan(offset, size);
}

bool Encoding::is_known() const {
  const bool is_whole = kind == 'u' || kind == 'i';
  return (is_whole || kind == 'f') &&
         (bytes == 2 || bytes == 4 || bytes == 8 || (bytes == 1 && is_whole));
}

SampleType Encoding::pixel_type() const {
  if (kind != 'u' || bytes > 2) return SampleType::f32;
  return bytes == 1 ? SampleType::u8 : SampleType::u16;
}

void decode_samples(const u8* from, std::size_t step, Encoding encoding, int count, Image& to,
                    int x, int y, int x_step) {
  with_any_type(to.type(), [&]<class T>(T) {
    converter<T>(encoding)(from, step, encoding.is_swapped, count, &to.plane<T>()(x, y), x_step);
  });
}

Image upright(Image image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  const bool transposes = orientation >= 5;
  const bool mirrors_x = orientation == 2 || orientation == 3 || orientation >= 7;
  const bool mirrors_y =
      orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Layout layout = image.layout();
  if (transposes) std::swap(layout.width, layout.height);
  Image turned(layout);
  const std::size_t pixel_bytes = size_of(layout.type) * static_cast<std::size_t>(layout.channels);
  const Plane<const u8> from = std::as_const(image).plane<u8>();
  for (int y = 0; y < layout.height; ++y) {
    std::byte* to = turned.row(y).data();
    for (int x = 0; x < layout.width; ++x, to += pixel_bytes) {
      int from_x = transposes ? y : x;
      int from_y = transposes ? x : y;
      if (mirrors_x) from_x = from.width - 1 - from_x;
      if (mirrors_y) from_y = from.height - 1 - from_y;
      std::memcpy(to, from.row(from_y) + static_cast<std::size_t>(from_x) * pixel_bytes,
                  pixel_bytes);
    }
  }
  return turned;
}

}  // namespace ks
