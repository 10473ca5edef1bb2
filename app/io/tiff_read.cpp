#include <algorithm>
#include <format>
#include <vector>

#include "app/io/decoding.hpp"
#include "app/io/formats.hpp"
#include "app/io/tiff_file.hpp"

namespace ks {
namespace {

struct Page {
  explicit Page(const TiffFile& tiff)
      : width(tiff.field<u32>(TIFFTAG_IMAGEWIDTH)),
        height(tiff.field<u32>(TIFFTAG_IMAGELENGTH)),
        bits(tiff.field<u16>(TIFFTAG_BITSPERSAMPLE)),
        samples(tiff.field<u16>(TIFFTAG_SAMPLESPERPIXEL)),
        photometric(tiff.field<u16>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
        is_planar(tiff.field<u16>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
    const u16 format = tiff.field<u16>(TIFFTAG_SAMPLEFORMAT);
    encoding = {format == SAMPLEFORMAT_IEEEFP ? 'f'
                : format == SAMPLEFORMAT_INT  ? 'i'
                                              : 'u',
                ceil_div(bits, 8)};
    if (!encoding.is_known() || format > SAMPLEFORMAT_VOID ||
        (is_packed() && (bits > 16 || encoding.kind != 'u'))) {
      throw std::runtime_error(
          std::format("TIFF samples of {} bits in format {} cannot be read", bits, format));
    }
  }

  [[nodiscard]] bool is_packed() const { return bits % 8 != 0; }

  u32 width;
  u32 height;
  int bits;
  int samples;
  u16 photometric;
  bool is_planar;
  Encoding encoding;
};

// Samples of other than whole bytes, most significant bit first.
void unpack(const u8* packed, int bits, std::vector<u16>& samples) {
  std::size_t bit = 0;
  for (u16& sample : samples) {
    sample = 0;
    for (int i = 0; i < bits; ++i, ++bit)
      sample = static_cast<u16>(sample << 1 | (packed[bit / 8] >> (7 - bit % 8) & 1));
  }
}

// A strip is read as a tile as wide as the image.
class PieceReader {
 public:
  PieceReader(const TiffFile& tiff, const Page& page)
      : tiff_(tiff),
        page_(page),
        is_tiled_(TIFFIsTiled(tiff.get()) != 0),
        size_(checked_layout(
            SampleType::u8, is_tiled_ ? tiff.field<u32>(TIFFTAG_TILEWIDTH) : page.width,
            is_tiled_ ? tiff.field<u32>(TIFFTAG_TILELENGTH)
                      : std::min(tiff.field<u32>(TIFFTAG_ROWSPERSTRIP), page.height),
            page.is_planar ? 1 : page.samples)),
        row_bytes_(ceil_div<std::size_t>(size_.row_samples() * page.bits, 8)) {
    require_host_memory(row_bytes_ * size_.height);
    piece_.resize(row_bytes_ * size_.height);
    if (page.is_packed()) unpacked_.resize(size_.row_samples());
  }

  void read_into(Image& image) {
    for (int plane = 0; plane < (page_.is_planar ? image.channels() : 1); ++plane) {
      for (int top = 0; top < image.height(); top += size_.height) {
        for (int left = 0; left < image.width(); left += size_.width)
          read_piece(image, plane, left, top);
      }
    }
  }

 private:
  void read_piece(Image& image, int plane, int left, int top) {
    TIFF* tiff = tiff_.get();
    const int rows = std::min(size_.height, image.height() - top);
    const auto room = static_cast<tmsize_t>(piece_.size());
    const tmsize_t got =
        is_tiled_
            ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), piece_.data(),
                                  room)
            : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), piece_.data(), room);
    tiff_.require(got >= static_cast<tmsize_t>(row_bytes_) * rows);

    const Encoding encoding = page_.is_packed() ? Encoding{'u', 2} : page_.encoding;
    const auto sample_bytes = static_cast<std::size_t>(encoding.bytes);
    for (int y = 0; y < rows; ++y) {
      const u8* row = &piece_[y * row_bytes_];
      if (page_.is_packed()) {
        unpack(row, page_.bits, unpacked_);
        row = reinterpret_cast<const u8*>(unpacked_.data());
      }
      for (int c = 0; c < std::min(size_.channels, image.channels()); ++c) {
        decode_samples(row + c * sample_bytes, size_.channels * sample_bytes, encoding,
                       std::min(size_.width, image.width() - left), image,
                       left * image.channels() + plane + c, top + y, image.channels());
      }
    }
  }

  const TiffFile& tiff_;
  const Page& page_;
  bool is_tiled_;
  Layout size_;
  std::size_t row_bytes_;
  std::vector<u8> piece_;
  std::vector<u16> unpacked_;
};

// Palettes, YCbCr, CMYK and Lab, which libtiff turns into 8-bit RGB.
Image read_as_rgb(const TiffFile& tiff, const Page& page) {
  Image image(checked_layout(SampleType::u8, page.width, page.height, 3));
  require_host_memory(sizeof(u32) * page.width * page.height);
  std::vector<u32> pixels(std::size_t{page.width} * page.height);
  tiff.require(TIFFReadRGBAImageOriented(tiff.get(), page.width, page.height, pixels.data(),
                                         tiff.field<u16>(TIFFTAG_ORIENTATION), 1) != 0);
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    std::memcpy(image.plane<u8>().row(static_cast<int>(i / page.width)) + i % page.width * 3,
                &pixels[i], 3);
  }
  return image;
}

// Makes 0 black, and stretches samples of under 8 bits to 0 … 255.
void normalise(Image& image, const Page& page) {
  const bool inverts = page.photometric == PHOTOMETRIC_MINISWHITE;
  if (is_float(image.type()) || (!inverts && page.bits >= 8)) return;
  const int most = (1 << page.bits) - 1;
  with_pixel_type(image.type(), [&]<class T>(T) {
    for (int y = 0; y < image.height(); ++y) {
      for (T& sample : std::span(image.plane<T>().row(y), image.layout().row_samples())) {
        const int level = inverts ? most - static_cast<int>(sample) : static_cast<int>(sample);
        sample = static_cast<T>(page.bits < 8 ? level * 255 / most : level);
      }
    }
  });
}

// ImageJ saves a large stack as one directory, with the other slices straight after the first.
int slices_behind_one_directory(const TiffFile& tiff) {
  const std::string_view description = tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  constexpr std::string_view key = "\nimages=";
  const std::size_t at = description.find(key);
  if (!description.starts_with("ImageJ") || at == std::string_view::npos ||
      TIFFLastDirectory(tiff.get()) == 0 ||
      tiff.field<u16>(TIFFTAG_COMPRESSION) != COMPRESSION_NONE || Page(tiff).samples != 1 ||
      Page(tiff).is_packed()) {
    return 1;
  }
  const std::string_view rest = description.substr(at + key.size());
  return std::max(parse_int(rest.substr(0, rest.find('\n'))).value_or(1), 1);
}

void read_contiguous(const TiffFile& tiff, Bytes file, Encoding encoding, int slice, Image& image) {
  encoding.is_swapped = TIFFIsByteSwapped(tiff.get()) != 0;
  const u64 row_bytes = u64{1} * image.width() * encoding.bytes;
  u64 at = TIFFGetStrileOffset(tiff.get(), 0) + row_bytes * image.height() * slice;
  for (int y = 0; y < image.height(); ++y, at += row_bytes) {
    decode_samples(part_of(file, at, row_bytes).data(), encoding.bytes, encoding, image.width(),
                   image, 0, y);
  }
}

}  // namespace

Contents tiff_contents(Bytes file) {
  const TiffFile tiff(file);
  const int pages = std::max(slices_behind_one_directory(tiff),
                             static_cast<int>(TIFFNumberOfDirectories(tiff.get())));
  tiff.require(true);
  return {pages, pages > 1};
}

Image read_tiff(Bytes file, int page_index) {
  const TiffFile tiff(file);
  const bool is_contiguous = slices_behind_one_directory(tiff) > 1;
  if (!is_contiguous && page_index > 0) tiff.require(TIFFSetDirectory(tiff.get(), page_index) != 0);
  const Page page(tiff);
  const int orientation = tiff.field<u16>(TIFFTAG_ORIENTATION);
  const bool is_rgb = page.photometric == PHOTOMETRIC_RGB && page.samples >= 3;
  if (!is_rgb && page.photometric > PHOTOMETRIC_MINISBLACK)
    return upright(read_as_rgb(tiff, page), orientation);

  Image image(checked_layout(page.encoding.pixel_type(), page.width, page.height, is_rgb ? 3 : 1));
  if (is_contiguous) {
    read_contiguous(tiff, file, page.encoding, page_index, image);
  } else {
    PieceReader(tiff, page).read_into(image);
  }
  normalise(image, page);
  return upright(std::move(image), orientation);
}

}  // namespace ks
