#include <algorithm>

#include "app/io/formats.hpp"
#include "app/io/tiff_file.hpp"

namespace ks {
namespace {

void write_page(const TiffFile& file, Image page) {
  TIFF* tiff = file.get();
  const int format = is_float(page.type())            ? SAMPLEFORMAT_IEEEFP
                     : page.type() == SampleType::i32 ? SAMPLEFORMAT_INT
                                                      : SAMPLEFORMAT_UINT;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, page.width());
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, page.height());
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, 1);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, static_cast<int>(8 * size_of(page.type())));
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, format);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff, 0));
  for (int y = 0; y < page.height(); ++y) {
    file.require(TIFFWriteScanline(tiff, page.row(y).data(), static_cast<u32>(y), 0) == 1);
  }
  file.require(TIFFWriteDirectory(tiff) == 1);
}

// The surfaces of a stack make one height map, a row per slice.
Image height_map(const Outputs& outputs) {
  Image map({outputs.layout.type, outputs.layout.width, outputs.count});
  for (int slice = 0; slice < outputs.count; ++slice) {
    const Image rows = outputs.produce(slice);
    std::ranges::copy(rows.row(0), map.row(slice).begin());
  }
  return map;
}

}  // namespace

void write_tiff(std::FILE* file, const Outputs& outputs) {
  // Classic TIFF, which more programs read, ends at 4 GiB.
  constexpr std::size_t safely_classic = 4'000'000'000;
  const TiffFile tiff(
      file, outputs.layout.bytes() * static_cast<std::size_t>(outputs.count) > safely_classic);
  if (outputs.kind == OutputKind::rows) {
    write_page(tiff, height_map(outputs));
    return;
  }
  for (int slice = 0; slice < outputs.count; ++slice) write_page(tiff, outputs.produce(slice));
}

}  // namespace ks
