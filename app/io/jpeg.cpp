#include <libexif/exif-data.h>
#include <turbojpeg.h>

#include <algorithm>
#include <memory>

#include "app/io/decoding.hpp"
#include "app/io/formats.hpp"

namespace ks {
namespace {

int exif_orientation(Bytes file) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> exif(
      exif_data_new_from_data(file.data(), static_cast<unsigned>(file.size())), exif_data_unref);
  const ExifEntry* entry =
      exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
}

// JPEG files store the inks inverted. No profile is applied.
Image rgb_of_cmyk(const Image& cmyk) {
  Image rgb({SampleType::u8, cmyk.width(), cmyk.height(), 3});
  for (int y = 0; y < rgb.height(); ++y) {
    const u8* inks = cmyk.plane<u8>().row(y);
    u8* out = rgb.plane<u8>().row(y);
    for (int x = 0; x < rgb.width(); ++x, inks += 4) {
      out = std::transform(inks, inks + 3, out,
                           [&](u8 ink) { return static_cast<u8>((ink * inks[3] + 127) / 255); });
    }
  }
  return rgb;
}

}  // namespace

Image read_jpeg(Bytes file) {
  const std::unique_ptr<void, decltype(&tj3Destroy)> decoder(tj3Init(TJINIT_DECOMPRESS),
                                                             tj3Destroy);
  const auto get = [&](TJPARAM parameter) { return tj3Get(decoder.get(), parameter); };
  const auto throw_damaged = [&] {
    throw std::runtime_error(std::string("the JPEG is damaged (") + tj3GetErrorStr(decoder.get()) +
                             ")");
  };
  // A warning means that part of the picture would be made up.
  tj3Set(decoder.get(), TJPARAM_STOPONWARNING, 1);
  if (tj3DecompressHeader(decoder.get(), file.data(), file.size()) != 0) throw_damaged();
  if (get(TJPARAM_JPEGWIDTH) < 0) throw_cut_short();

  const int space = get(TJPARAM_COLORSPACE);
  const bool is_cmyk = space == TJCS_CMYK || space == TJCS_YCCK;
  const TJPF format = is_cmyk ? TJPF_CMYK : space == TJCS_GRAY ? TJPF_GRAY : TJPF_RGB;
  if (get(TJPARAM_PRECISION) > 8) throw std::runtime_error("only JPEG files of 8 bits can be read");
  Image image(checked_layout(SampleType::u8, get(TJPARAM_JPEGWIDTH), get(TJPARAM_JPEGHEIGHT),
                             tjPixelSize[format]));
  const Plane<u8> pixels = image.plane<u8>();
  if (tj3Decompress8(decoder.get(), file.data(), file.size(), pixels.data, pixels.stride, format) !=
      0)
    throw_damaged();
  return upright(is_cmyk ? rgb_of_cmyk(image) : std::move(image), exif_orientation(file));
}

}  // namespace ks
