#include "app/sources/source.hpp"

#include <algorithm>
#include <format>
#include <numeric>
#include <set>

#include "app/formats/recognise.hpp"
#include "app/sources/samples.hpp"

namespace ks {
namespace {

namespace fs = std::filesystem;

bool is_hidden(const Path& path) {
  return path.filename().string().starts_with('.');
}

std::vector<Path> files_in(const Path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    // A link whose slice is gone must be named, not passed over.
    std::error_code broken;
    const bool is_lost = entry.is_symlink() && !entry.exists(broken) && is_named_as_image(entry);
    if (!is_hidden(entry) && (is_lost || entry.is_regular_file(broken)))
      names.push_back(entry.path().filename());
  }
  std::ranges::sort(names, naturally_before);
  std::vector<Path> files;
  files.reserve(names.size());
  for (const std::string& name : names) files.push_back(folder / name);
  return files;
}

// Raw slices have no header to tell them from other files, so they are those that have the right
// length and all with the same extension. Where none has it, all stay, to be refused.
void keep_raw_slices(std::vector<Path>& files, const RawLayout& layout) {
  std::set<std::string> extensions;
  for (const Path& file : files) {
    if (std::error_code gone; fs::file_size(file, gone) == layout.file_bytes())
      extensions.insert(lower_case(file.extension().string()));
  }
  if (extensions.empty()) return;
  std::erase_if(files, [&](const Path& file) {
    return !extensions.contains(lower_case(file.extension().string()));
  });
}

// Nothing for a file in a folder that is not meant as a slice.
std::optional<Pages> open_slice(const InputFile& file, const Path& path,
                                const std::optional<RawLayout>& raw) {
  if (raw) return open_raw(file, *raw);
  std::optional<Pages> pages =
      is_named_as_image(path) ? open_by_content(file, path, {}) : open_as_image(file, path);
  return pages && pages->contents.is_series ? std::nullopt : pages;
}

// A shell lists s10.png before s2.png. Other names than such keep the order they were given in.
bool differ_only_in_numbers(const std::vector<std::string>& inputs) {
  const auto letters = [](const std::string& input) {
    std::string rest = lower_case(input);
    std::erase_if(rest, [](char c) { return c >= '0' && c <= '9'; });
    return rest;
  };
  return std::ranges::all_of(inputs, [&](const std::string& input) {
    return !is_sample_name(input) && letters(input) == letters(inputs[0]);
  });
}

}  // namespace

void throw_overwrites_input(const Path& output) {
  throw UsageError(
      std::format("{} is an input and is never overwritten: choose another name", output.string()));
}

Source::Source(const std::vector<std::string>& inputs, SourceOptions options)
    : inputs_(inputs), options_(std::move(options)) {
  std::vector<std::vector<Part>> opened;
  opened.reserve(inputs.size());
  for (const std::string& input : inputs) opened.push_back(open(input, opened.size()));

  std::vector<std::size_t> order(inputs.size());
  std::iota(order.begin(), order.end(), 0);
  if (inputs.size() > 1 && !opened[0][0].contents.is_series && differ_only_in_numbers(inputs))
    std::ranges::sort(order, naturally_before, [&](std::size_t i) { return inputs[i]; });
  for (const std::size_t i : order) {
    for (Part& part : opened[i]) add(std::move(part));
  }

  is_stack_ |= slices_.size() > 1 || !folders_.empty();
  if (!series_.empty() && !images_.empty()) {
    throw UsageError(std::format("{} is a series and {} an image: give images, or two series",
                                 series_[0].name, images_[0].name));
  }
  if (series_.size() > 2)
    throw UsageError(std::format("minconv takes two series, not {}", series_.size()));
}

std::vector<Source::Part> Source::open(const std::string& input, std::size_t position) {
  if (is_sample_name(input)) {
    const Sample sample = sample_named(input);
    return {
        {input, sample.contents, [sample](int page) { return Decoded{sample.generate(page)}; }}};
  }
  if (std::error_code unreadable; fs::is_directory(input, unreadable)) return open_folder(input);
  const std::vector<std::string>& columns = options_.columns;
  const TextOptions text{columns.empty() ? "" : columns[std::min(position, columns.size() - 1)],
                         options_.decimal_comma};
  return {naming_file(input, [&] {
    const InputFile file(input);
    return part_of_file(
        input, file.size(),
        options_.raw ? open_raw(file, *options_.raw) : open_by_content(file, input, text));
  })};
}

std::vector<Source::Part> Source::open_folder(const Path& folder) {
  std::vector<Path> files = naming_file(folder, [&] { return files_in(folder); });
  if (options_.raw) keep_raw_slices(files, *options_.raw);
  std::vector<Part> parts;
  for (const Path& path : files) {
    try {
      naming_file(path, [&] {
        if (!options_.raw && !is_named_as_image(path) && fs::is_empty(path)) return;
        const InputFile file(path);
        if (std::optional<Pages> pages = open_slice(file, path, options_.raw))
          parts.push_back(part_of_file(path, file.size(), std::move(*pages)));
      });
    } catch (const std::runtime_error& error) {
      // It keeps its place and fails when it is loaded, so that the others can be looked at.
      files_.push_back(path);
      parts.push_back({path.filename(), {}, [error](int) -> Decoded { throw error; }});
    }
  }
  if (parts.empty()) {
    const std::string message =
        std::format("cannot open {}: the folder holds no images", folder.string());
    if (files.empty()) throw std::runtime_error(message);
    throw UnknownFormat(message + "; slices without a header need --raw WxH:TYPE");
  }
  folders_.push_back(folder);
  return parts;
}

// The file is opened anew for each page: a stack may have more files than a process may hold open.
Source::Part Source::part_of_file(const Path& path, u64 size, Pages pages) {
  files_.push_back(path);
  return {path.filename(), pages.contents, [path, size, read = std::move(pages.read)](int page) {
            return naming_file(path, [&] {
              const InputFile file(path);
              if (file.size() != size) {
                throw std::runtime_error(std::format(
                    "it had {} bytes when it was opened, and now has {}", size, file.size()));
              }
              return read(file, page);
            });
          }};
}

void Source::add(Part part) {
  if (part.contents.is_series) {
    series_.push_back(std::move(part));
    return;
  }
  if (slices_.size() + static_cast<std::size_t>(part.contents.pages) > most_slices) {
    throw Refusal(std::format("with {} the stack has more than {} slices", part.name, most_slices));
  }
  is_stack_ |= part.contents.is_stack;
  for (int page = 0; page < part.contents.pages; ++page) slices_.push_back({images_.size(), page});
  images_.push_back(std::move(part));
}

std::string Source::slice_name(int slice) const {
  if (is_series()) return series_[0].name + (is_one_series() ? "" : " and " + series_[1].name);
  const auto [index, page] = slices_.at(static_cast<std::size_t>(slice));
  const Part& part = images_[index];
  return part.contents.is_stack ? std::format("{}, page {}", part.name, page + 1) : part.name;
}

std::vector<std::string> Source::file_names() const {
  std::vector<std::string> names;
  for (const Part& part : is_series() ? series_ : images_) names.push_back(part.name);
  return names;
}

void Source::require_not_an_input(const Path& output) const {
  std::error_code missing;
  const auto is_output = [&](const Path& file) { return fs::equivalent(file, output, missing); };
  if (fs::exists(output, missing) &&
      (is_output(options_.truth) || std::ranges::any_of(files_, is_output)))
    throw_overwrites_input(output);
  if (!is_named_as_image(output) || is_hidden(output)) return;
  for (const Path& folder : folders_) {
    if (fs::equivalent(folder, fs::absolute(output).parent_path(), missing)) {
      throw UsageError(
          std::format("{} would become a slice of the input folder {}: write it to another folder",
                      output.string(), folder.string()));
    }
  }
}

SharedInput Source::load(int slice) const {
  if (!is_series()) {
    const auto [part, page] = slices_.at(static_cast<std::size_t>(slice));
    Decoded decoded = images_[part].read(page);
    const int orientation = orientation_of(options_.transpose, options_.flip_x, options_.flip_y);
    return image_input(slice_name(slice), share(upright(std::move(decoded.image), orientation)),
                       decoded.note);
  }
  Decoded a = series_[0].read(0);
  if (is_one_series()) {
    throw UsageError(
        std::format("{} is one series: give an image, or two series for minconv", series_[0].name));
  }
  Decoded b = series_[1].read(0);
  std::string reading = a.reading.empty() ? "" : series_[0].name + ": " + a.reading;
  if (!b.reading.empty())
    reading += (reading.empty() ? "" : "\n") + series_[1].name + ": " + b.reading;
  return series_input(slice_name(0), share(std::move(a.image)), share(std::move(b.image)),
                      a.note.empty() ? b.note : a.note, reading);
}

SharedInput Source::load_matching(int slice, const Layout& first_grey) const {
  SharedInput input = load(slice);
  if (input->grey->layout() != first_grey) {
    throw Refusal(std::format("{} is {}, but the stack began with {}", input->name,
                              layout_text(input->grey->layout()), layout_text(first_grey)));
  }
  return input;
}

}  // namespace ks
