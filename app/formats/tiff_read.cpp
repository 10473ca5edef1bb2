// Finding a TIFF's pages.
#include <format>

#include "app/formats/formats.hpp"
#include "app/formats/tiff_page.hpp"

namespace ks {
namespace {

void require_slice_count(u64 count) {
  if (count > most_slices)
    throw std::runtime_error(std::format("it has more than {} pages", most_slices));
}

// ImageJ saves a large stack as one directory, with the other slices straight after the first.
int slices_behind_one_directory(const InputFile& file, const TiffFile& tiff) {
  const std::string_view description = tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  constexpr std::string_view key = "\nimages=";
  const std::size_t at = description.find(key);
  if (!description.starts_with("ImageJ") || at == std::string_view::npos ||
      TIFFLastDirectory(tiff.get()) == 0) {
    return 1;
  }
  const TiffPage page(tiff);
  if (page.is_compressed || page.is_packed() || page.samples != page.layout.channels ||
      (page.is_planar && page.samples > 1) || TIFFIsTiled(tiff.get()) != 0) {
    return 1;
  }
  const std::string_view rest = description.substr(at + key.size());
  const int slices = std::max(parse_int(rest.substr(0, rest.find('\n'))).value_or(1), 1);
  // A page that another program took out of a stack keeps its description.
  const StoredArray array{page.encoding, page.layout, TIFFGetStrileOffset(tiff.get(), 0)};
  if (TIFFCurrentDirOffset(tiff.get()) > array.offset &&
      TIFFCurrentDirOffset(tiff.get()) < array.offset + array.page_bytes() * slices) {
    return 1;
  }
  require_slice_count(slices);
  file.require(array.offset, array.page_bytes() * slices);
  return slices;
}

// Where each page's directory starts, without the thumbnails that some writers add.
std::vector<u64> directory_offsets(TiffFile& tiff) {
  const u32 first_width = tiff.field<u32>(TIFFTAG_IMAGEWIDTH);
  std::vector<u64> offsets{TIFFCurrentDirOffset(tiff.get())};
  while (tiff.next_page()) {
    const bool is_thumbnail = (tiff.field<u32>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0 &&
                              tiff.field<u32>(TIFFTAG_IMAGEWIDTH) < first_width;
    if (!is_thumbnail) offsets.push_back(TIFFCurrentDirOffset(tiff.get()));
    require_slice_count(offsets.size());
  }
  return offsets;
}

}  // namespace

Pages open_tiff(const InputFile& file) {
  TiffFile tiff(file);
  const int slices = slices_behind_one_directory(file, tiff);
  std::vector<u64> offsets = directory_offsets(tiff);
  const int pages = std::max(slices, static_cast<int>(offsets.size()));
  return {{pages, pages > 1},
          [slices, offsets = std::move(offsets)](const InputFile& from, int page) {
            return slices > 1 ? read_tiff_page(from, TiffFile(from, offsets[0]), page)
                              : read_tiff_page(from, TiffFile(from, offsets[page]), 0);
          }};
}

}  // namespace ks
