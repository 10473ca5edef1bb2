#include "app/formats/recognise.hpp"

#include <algorithm>

namespace ks {
namespace {

using namespace std::string_view_literals;

constexpr u64 telling_bytes = 4096;

bool has_extension(const Path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::count(extensions, lower_case(path.extension().string())) > 0;
}

bool is_binary(Bytes start) {
  return std::ranges::any_of(start, [](u8 byte) {
    return byte < ' ' && "\t\n\v\f\r\x1a"sv.find(static_cast<char>(byte)) == std::string_view::npos;
  });
}

// A series under the title P1 can look the same, and a damaged header should be called so.
bool is_pnm(Bytes start, const Path& path) {
  const std::string_view text = as_text(start);
  if (!text.starts_with('P') || text.find_first_of("123456fF") != 1) return false;
  return is_named_as_image(path) ||
         (has_pnm_header(start) && !has_extension(path, {".csv", ".tsv"}));
}

Pages one_page(Decoded (*read)(const InputFile&)) {
  return {{}, [read](const InputFile& file, int) { return read(file); }};
}

}  // namespace

bool is_named_as_image(const Path& path) {
  return has_extension(path, {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".pbm",
                              ".pgm", ".ppm", ".pnm", ".pfm", ".npy"});
}

std::optional<Pages> open_as_image(const InputFile& file, const Path& path) {
  const std::vector<u8> start = file.start(telling_bytes);
  const std::string_view text = as_text(start);
  if (text.starts_with("\x89PNG")) return one_page(read_png);
  if (text.starts_with("\xff\xd8\xff")) return one_page(read_jpeg);
  if (text.starts_with("\x93NUMPY")) return open_npy(file);
  if (text.starts_with("BM") && is_binary(start)) return one_page(read_bmp);
  if (text.starts_with("RIFF") && text.size() >= 12 && text.substr(8, 4) == "WEBP")
    return one_page(read_webp);
  for (const std::string_view magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (text.starts_with(magic)) return open_tiff(file);
  }
  if (is_pnm(start, path)) return one_page(read_pnm);
  return std::nullopt;
}

Pages open_by_content(const InputFile& file, const Path& path, const TextOptions& text) {
  if (std::optional<Pages> pages = open_as_image(file, path)) return std::move(*pages);
  const std::vector<u8> start = file.start(telling_bytes);
  if (as_text(start).starts_with("\xff\xfe") && has_extension(path, {".csv", ".tsv", ".txt"}))
    throw std::runtime_error("it is UTF-16 text: save it as UTF-8");
  if (is_binary(start) || is_named_as_image(path) || has_extension(path, {".raw", ".bin"})) {
    throw UnknownFormat(
        "it is not a PNG, JPEG, TIFF, WebP, BMP, PNM, PFM or .npy file, nor numbers as UTF-8 text; "
        "samples without a header need --raw WxH[xN]:TYPE");
  }
  return {{.is_series = true},
          [text](const InputFile& from, int) { return read_text_series(from, text); }};
}

}  // namespace ks
