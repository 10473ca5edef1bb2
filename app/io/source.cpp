#include "app/io/source.hpp"

#include <algorithm>
#include <array>
#include <format>

#include "app/io/samples.hpp"

namespace ks {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

enum class Format : u8 { png, jpeg, bmp, tiff, npy, text, unknown };

bool is_named_as_image(const Path& path) {
  constexpr std::array extensions{".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".npy"};
  return std::ranges::find(extensions, lower_case(path.extension().string())) != extensions.end();
}

// By content; the name only keeps a damaged image from being read as text.
Format format_of(Bytes file, const Path& path) {
  const std::string_view start = as_text(file).substr(0, 512);
  const bool is_binary = start.find('\0') != std::string_view::npos;
  if (start.starts_with("\x89PNG")) return Format::png;
  if (start.starts_with("\xff\xd8\xff")) return Format::jpeg;
  if (start.starts_with("\x93NUMPY")) return Format::npy;
  if (start.starts_with("BM") && is_binary) return Format::bmp;
  for (const std::string_view magic : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
    if (start.starts_with(magic)) return Format::tiff;
  }
  return is_binary || is_named_as_image(path) ? Format::unknown : Format::text;
}

[[noreturn]] void throw_unknown() {
  throw std::runtime_error(
      "it is not a PNG, JPEG, BMP, TIFF or .npy file, nor numbers as UTF-8 text");
}

Contents contents_of(Bytes file, Format format) {
  if (format == Format::unknown) throw_unknown();
  if (format == Format::tiff) return tiff_contents(file);
  if (format == Format::npy) return npy_contents(file);
  return {.is_series = format == Format::text};
}

Image read_page(const Path& path, int page, const TextOptions& text) {
  const MappedFile mapped(path);
  const Bytes file = mapped.bytes();
  switch (format_of(file, path)) {
  case Format::png: return read_png(file);
  case Format::jpeg: return read_jpeg(file);
  case Format::bmp: return read_bmp(file);
  case Format::tiff: return read_tiff(file, page);
  case Format::npy: return read_npy(file, page);
  case Format::text: return read_text_series(file, text);
  case Format::unknown: break;
  }
  throw_unknown();
}

template <class Action>
auto naming_failures(const Path& path, Action action) {
  const auto named = [&](const std::string& cause) {
    return std::runtime_error(std::format("cannot open {}: {}", path.string(), cause));
  };
  try {
    return action();
  } catch (const std::system_error& error) {
    throw named(error.code().message());
  } catch (const std::runtime_error& error) {
    throw named(error.what());
  }
}

}  // namespace

Source::Source(const std::vector<std::string>& inputs, const SourceOptions& options) {
  for (std::size_t i = 0; const std::string& input : inputs) {
    std::error_code unreadable;
    if (is_sample_name(input)) {
      const Sample sample = sample_named(input);
      add(input, sample.contents, sample.generate);
    } else if (fs::is_directory(input, unreadable)) {
      add_folder(input);
    } else {
      const std::string column =
          options.columns.empty() ? "" : options.columns[std::min(i, options.columns.size() - 1)];
      add_file(input, {column, options.decimal_comma}, false);
    }
    ++i;
  }
  is_stack_ |= slices_.size() > 1;
  if (!series_.empty() && !slices_.empty()) {
    throw UsageError(std::format("{} is a series and {} an image: give images, or two series",
                                 series_[0].name, slices_[0].name));
  }
  if (series_.size() > 2)
    throw UsageError(std::format("minconv takes two series, not {}", series_.size()));
}

void Source::add(const std::string& name, const Contents& contents,
                 const std::function<Image(int)>& read) {
  if (slices_.size() + static_cast<std::size_t>(contents.pages) > most_slices) {
    throw Refusal(std::format("with {} the stack has more than {} slices", name, most_slices));
  }
  is_stack_ |= contents.is_stack;
  for (int page = 0; page < contents.pages; ++page) {
    (contents.is_series ? series_ : slices_)
        .push_back({contents.is_stack ? std::format("{}, page {}", name, page + 1) : name,
                    [read, page] { return read(page); }});
  }
}

void Source::add_file(const Path& path, const TextOptions& text, bool images_only) {
  const std::optional<Contents> contents = naming_failures(path, [&]() -> std::optional<Contents> {
    const bool may_pass_over = images_only && !is_named_as_image(path);
    if (may_pass_over && fs::is_empty(path)) return std::nullopt;
    const MappedFile file(path);
    const Format format = format_of(file.bytes(), path);
    if (may_pass_over && format == Format::unknown) return std::nullopt;
    return contents_of(file.bytes(), format);
  });
  if (!contents || (images_only && contents->is_series)) return;
  files_.push_back(path);
  add(path.filename(), *contents, [path, text](int page) {
    return naming_failures(path, [&] { return read_page(path, page, text); });
  });
}

void Source::add_folder(const Path& folder) {
  std::vector<Path> files;
  naming_failures(folder, [&] {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
      if (entry.is_regular_file() && !entry.path().filename().string().starts_with('.'))
        files.push_back(entry);
    }
  });
  std::ranges::sort(files, naturally_before, &Path::native);
  const std::size_t before = slices_.size();
  for (const Path& file : files) add_file(file, {}, true);
  if (slices_.size() == before) {
    throw std::runtime_error(
        std::format("cannot open {}: the folder holds no images", folder.string()));
  }
  is_stack_ = true;
}

void Source::require_not_an_input(const Path& output) const {
  for (const Path& file : files_) {
    if (std::error_code missing; fs::equivalent(file, output, missing)) {
      throw UsageError(std::format("{} is an input and is never overwritten: choose another name",
                                   output.string()));
    }
  }
}

SharedInput Source::load(int slice) const {
  if (!is_series()) {
    const Item& item = slices_.at(static_cast<std::size_t>(slice));
    return image_input(item.name, share(item.read()));
  }
  const SharedImage a = share(series_[0].read());
  if (is_one_series()) {
    throw UsageError(
        std::format("{} is one series: give an image, or two series for minconv", series_[0].name));
  }
  return series_input(series_[0].name + " and " + series_[1].name, a, share(series_[1].read()));
}

}  // namespace ks
