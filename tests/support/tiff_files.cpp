#include "tests/support/tiff_files.hpp"

#include "tests/support/scan_files.hpp"

namespace ks::test {
namespace {

using namespace std::string_literals;

std::map<u16, std::string> tag_values(const Page& page) {
  auto tags = page.tags;
  tags.insert({{TIFFTAG_IMAGEWIDTH, {page.width}},
               {TIFFTAG_IMAGELENGTH, {1}},
               {TIFFTAG_BITSPERSAMPLE, {page.bits}},
               {TIFFTAG_PHOTOMETRIC, {PHOTOMETRIC_MINISBLACK}},
               {TIFFTAG_STRIPOFFSETS, {0}},
               {TIFFTAG_STRIPBYTECOUNTS, {static_cast<u16>(page.samples.size())}}});
  std::map<u16, std::string> values{{TIFFTAG_IMAGEDESCRIPTION, page.description + "\nend\0"s}};
  for (const auto& [tag, numbers] : tags) {
    for (const u16 number : numbers) values[tag] += bytes_of(number);
  }
  return values;
}

}  // namespace

std::string tiff(const std::vector<Page>& pages) {
  std::string file = "II*\0"s + bytes_of(u32{8});
  for (const Page& page : pages) {
    std::map<u16, std::string> values = tag_values(page);
    const std::size_t after_directory = file.size() + 2 + 12 * values.size() + 4;
    std::size_t start = after_directory;
    for (const auto& [tag, value] : values) start += value.size() > 4 ? value.size() : 0;
    std::string& offsets = values[TIFFTAG_STRIPOFFSETS];
    const std::size_t strips = offsets.size() / 2;
    offsets.clear();
    for (std::size_t i = 0; i < strips; ++i)
      offsets += bytes_of(static_cast<u16>(start + i * page.samples.size() / strips));

    std::string long_values;
    file += bytes_of(static_cast<u16>(values.size()));
    for (const auto& [tag, value] : values) {
      const bool is_text = tag == TIFFTAG_IMAGEDESCRIPTION;
      file += bytes_of(tag, static_cast<u16>(is_text ? TIFF_ASCII : TIFF_SHORT),
                       static_cast<u32>(value.size() / (is_text ? 1 : 2)));
      file += value.size() > 4 ? bytes_of(static_cast<u32>(after_directory + long_values.size()))
                               : (value + "\0\0"s).substr(0, 4);
      if (value.size() > 4) long_values += value;
    }
    const std::size_t next = &page == &pages.back() ? 0 : start + page.samples.size();
    file += bytes_of(static_cast<u32>(next)) + long_values + page.samples;
  }
  return file;
}

}  // namespace ks::test
