#include <libexif/exif-data.h>

#include <algorithm>
#include <array>
#include <utility>

#include "app/formats/decoding.hpp"

namespace ks {
namespace {

// Where the turned image's first pixel lies in the stored one, and the bytes to its neighbours.
struct Walk {
  const std::byte* origin;
  std::ptrdiff_t right;
  std::ptrdiff_t down;
};

// In strips, so that a transposed walk stays in the cache.
template <class Size>
void copy_pixels(const Walk& walk, Size pixel_bytes, Image& to) {
  constexpr int strip = 64;
  for (int left = 0; left < to.width(); left += strip) {
    const int end = std::min(left + strip, to.width());
    for (int y = 0; y < to.height(); ++y) {
      std::byte* row = to.row(y).data();
      for (int x = left; x < end; ++x)
        std::memcpy(row + x * pixel_bytes, walk.origin + y * walk.down + x * walk.right,
                    pixel_bytes);
    }
  }
}

template <std::size_t Count>
constexpr std::integral_constant<std::size_t, Count> known_size;

}  // namespace

Image upright(Image image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  Layout layout = image.layout();
  const auto pixel_bytes = static_cast<std::ptrdiff_t>(size_of(layout.type)) * layout.channels;
  Walk walk{image.view().data, pixel_bytes, static_cast<std::ptrdiff_t>(layout.pitch())};
  if (orientation == 2 || orientation == 3 || orientation >= 7) {
    walk.origin += (layout.width - 1) * walk.right;
    walk.right = -walk.right;
  }
  if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
    walk.origin += (layout.height - 1) * walk.down;
    walk.down = -walk.down;
  }
  if (orientation >= 5) {
    std::swap(walk.right, walk.down);
    std::swap(layout.width, layout.height);
  }
  Image turned(layout);
  switch (pixel_bytes) {
  case 1: copy_pixels(walk, known_size<1>, turned); break;
  case 2: copy_pixels(walk, known_size<2>, turned); break;
  case 3: copy_pixels(walk, known_size<3>, turned); break;
  case 4: copy_pixels(walk, known_size<4>, turned); break;
  default: copy_pixels(walk, static_cast<std::size_t>(pixel_bytes), turned);
  }
  return turned;
}

int orientation_of(bool transpose, bool flip_x, bool flip_y) {
  constexpr std::array orientations{1, 2, 4, 3, 5, 6, 8, 7};
  return orientations.at((transpose ? 4 : 0) + (flip_y ? 2 : 0) + (flip_x ? 1 : 0));
}

int orientation_in_exif(Bytes exif) {
  constexpr std::string_view signature("Exif\0\0", 6);
  std::vector<u8> block(exif.begin(), exif.end());
  if (!as_text(exif).starts_with(signature))
    block.insert(block.begin(), signature.begin(), signature.end());
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(block.data(), static_cast<unsigned>(block.size())), exif_data_unref);
  const ExifEntry* entry =
      data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

}  // namespace ks
