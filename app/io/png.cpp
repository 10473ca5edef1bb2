#include <png.h>

#include <vector>

#include "app/io/decoding.hpp"
#include "app/io/formats.hpp"

namespace ks {
namespace {

// libpng's handler must not return; on x86-64 an exception unwinds through its C frames.
[[noreturn]] void throw_png_error(png_structp /*png*/, png_const_charp message) {
  throw std::runtime_error(std::string("the PNG is damaged (") + message + ")");
}

void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

template <bool Reads>
struct Png {
  png_structp png = (Reads ? png_create_read_struct : png_create_write_struct)(
      PNG_LIBPNG_VER_STRING, nullptr, throw_png_error, ignore_warning);
  png_infop info = png_create_info_struct(png);

  Png() = default;
  Png(const Png&) = delete;
  Png& operator=(const Png&) = delete;
  ~Png() {
    if constexpr (Reads) {
      png_destroy_read_struct(&png, &info, nullptr);
    } else {
      png_destroy_write_struct(&png, &info);
    }
  }
};

std::vector<png_bytep> row_pointers(const View& image) {
  std::vector<png_bytep> rows(static_cast<std::size_t>(image.height));
  for (int y = 0; png_bytep& row : rows) row = image.as<png_byte>().row(y++);
  return rows;
}

}  // namespace

Decoded read_png(const InputFile& file) {
  const Png<true> reader;
  png_set_read_fn(reader.png, file.stream(), [](png_structp png, png_bytep to, std::size_t count) {
    if (std::fread(to, 1, count, static_cast<std::FILE*>(png_get_io_ptr(png))) != count)
      throw_cut_short();
  });
  png_set_user_limits(reader.png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // ours give a better message
  png_read_info(reader.png, reader.info);
  const bool is_colour = (png_get_color_type(reader.png, reader.info) & PNG_COLOR_MASK_COLOR) != 0;
  const Layout layout = checked_layout(
      png_get_bit_depth(reader.png, reader.info) == 16 ? SampleType::u16 : SampleType::u8,
      png_get_image_width(reader.png, reader.info), png_get_image_height(reader.png, reader.info),
      is_colour ? 3 : 1);
  constexpr u64 best_deflate_ratio = 1032;
  file.require(0, png_get_rowbytes(reader.png, reader.info) * layout.height / best_deflate_ratio);
  Image image(layout);
  png_set_expand(reader.png);
  png_set_strip_alpha(reader.png);
  png_set_swap(reader.png);
  png_set_interlace_handling(reader.png);
  png_read_update_info(reader.png, reader.info);
  png_read_image(reader.png, row_pointers(image.view()).data());
  png_read_end(reader.png, nullptr);
  return {std::move(image)};
}

void write_png(std::FILE* file, const Image& image) {
  const Png<false> writer;
  png_set_write_fn(
      writer.png, file,
      [](png_structp png, png_bytep bytes, std::size_t count) {
        write_all(static_cast<std::FILE*>(png_get_io_ptr(png)),
                  std::as_bytes(std::span(bytes, count)));
      },
      [](png_structp) {});
  png_set_IHDR(writer.png, writer.info, static_cast<u32>(image.width()),
               static_cast<u32>(image.height()), image.type() == SampleType::u16 ? 16 : 8,
               image.channels() == 3 ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_GRAY, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(writer.png, writer.info);
  png_set_swap(writer.png);
  png_write_image(writer.png, row_pointers(image.view()).data());
  png_write_end(writer.png, nullptr);
}

}  // namespace ks
