// Finding a TIFF's pages.
#include <algorithm>
#include <format>

#include "app/formats/formats.hpp"
#include "app/formats/selecting.hpp"
#include "app/formats/text_fields.hpp"
#include "app/formats/tiff_page.hpp"
#include "app/formats/tiff_planes.hpp"

namespace ks {
namespace {

void require_slice_count(u64 count) {
  if (count > most_slices)
    throw std::runtime_error(std::format("it has more than {} pages", most_slices));
}

// ImageJ saves a large stack as one directory, with the other slices straight after the first.
int slices_behind_one_directory(const InputFile& file, const TiffFile& tiff) {
  const std::string_view description = tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  if (!description.starts_with("ImageJ") || TIFFLastDirectory(tiff.get()) == 0) {
    return 1;
  }
  const TiffPage page(tiff);
  if (page.is_compressed || page.is_packed() || page.samples != page.layout.channels ||
      (page.is_planar && page.samples > 1) || TIFFIsTiled(tiff.get()) != 0) {
    return 1;
  }
  const int slices = std::max(parse_int(TextFields(description, '=')["images"]).value_or(1), 1);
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

struct Directory {
  u64 offset = 0;
  std::pair<u32, u32> size;
  bool is_reduced = false;
};

std::vector<Directory> directories_of(TiffFile& tiff) {
  std::vector<Directory> directories;
  for (bool has_page = true; has_page; has_page = tiff.next_page()) {
    directories.push_back(
        {TIFFCurrentDirOffset(tiff.get()),
         {tiff.field<u32>(TIFFTAG_IMAGEWIDTH), tiff.field<u32>(TIFFTAG_IMAGELENGTH)},
         (tiff.field<u32>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0});
    require_slice_count(directories.size());
  }
  return directories;
}

// A first or last page that alone is of another size, beside three or more, is a fundus picture or
// a preview.
void pass_over_odd_end(std::vector<int>& planes, const std::vector<Directory>& directories,
                       Contents& contents) {
  if (planes.size() < 4) return;
  const auto is_odd = [&](int page) {
    return directories[page].size != directories[planes[1]].size;
  };
  if (std::ranges::count_if(planes, is_odd) != 1) return;
  const int page = is_odd(planes.front()) ? planes.front() : planes.back();
  if (!is_odd(page)) return;
  const auto [width, height] = directories[page].size;
  contents.notes.push_back(
      std::format("its {} page is {}×{}, unlike the others, and is passed over",
                  page == planes.front() ? "first" : "last", width, height));
  std::erase(planes, page);
}

// The pages without the thumbnails that some writers add.
std::vector<int> plain_planes(const std::vector<Directory>& directories, const Selection& selection,
                              Contents& contents) {
  auto full = std::ranges::find(directories, false, &Directory::is_reduced);
  if (full == directories.end() || selection.is_as_stored) full = directories.begin();
  std::vector<int> planes;
  for (int page = 0; const Directory& it : directories) {
    if (!it.is_reduced || it.size.first >= full->size.first) planes.push_back(page);
    ++page;
  }
  if (const std::size_t thumbnails = directories.size() - planes.size(); thumbnails > 0) {
    contents.notes.push_back(thumbnails == 1
                                 ? "its thumbnail is passed over"
                                 : std::format("its {} thumbnails are passed over", thumbnails));
  }
  if (!selection.is_as_stored) pass_over_odd_end(planes, directories, contents);
  return planes;
}

// The one sample that is read of each pixel, where a page has more than its colours.
std::optional<int> select_sample(const TiffPage& page, const Selection& selection,
                                 Contents& contents) {
  if (!page.has_further_samples || contents.selectable.channels > 1) return std::nullopt;
  if (selection.channel || page.layout.channels == 1)
    return select_channel(page.samples, selection, contents);
  contents.selectable.channels = page.samples;
  contents.notes.push_back(std::format(
      "the first 3 of its {} channels are read as RGB; --channel chooses one", page.samples));
  return std::nullopt;
}

}  // namespace

Pages open_tiff(const InputFile& file, const Selection& selection) {
  TiffFile tiff(file);
  const std::string description = tiff.field<const char*>(TIFFTAG_IMAGEDESCRIPTION, "");
  const PixelsPerUnit resolution{tiff.field<float>(TIFFTAG_XRESOLUTION),
                                 tiff.field<float>(TIFFTAG_YRESOLUTION)};
  const int behind_one = slices_behind_one_directory(file, tiff);
  std::vector<Directory> directories = directories_of(tiff);
  directories.resize(std::max<std::size_t>(behind_one, directories.size()),
                     Directory(directories[0]));
  const int pages = static_cast<int>(directories.size());

  Contents contents;
  std::optional<std::vector<int>> planes;
  if (!selection.is_as_stored) {
    planes = imagej_planes(description, pages, resolution, selection, contents);
    if (!planes) planes = ome_planes(description, pages, selection, contents);
  }
  if (!planes) planes = plain_planes(directories, selection, contents);
  contents.pages = static_cast<int>(planes->size());
  contents.is_stack = contents.pages > 1;
  const std::optional<int> sample = select_sample(
      TiffPage(TiffFile(file, directories[planes->front()].offset)), selection, contents);
  return {contents, [behind_one, sample, planes = std::move(*planes),
                     directories = std::move(directories)](const InputFile& from, int slice) {
            const int page = planes[slice];
            return read_tiff_page(from, TiffFile(from, directories[page].offset),
                                  behind_one > 1 ? page : 0, sample);
          }};
}

}  // namespace ks
