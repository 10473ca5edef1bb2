#include "app/stored/screenshot_file.hpp"

#include <algorithm>
#include <format>
#include <utility>

#include "app/sources/samples.hpp"
#include "app/stored/record_json.hpp"

namespace ks {
namespace {

namespace fs = std::filesystem;

// What is wrong with a file that is no whole PNG is said when it is read as an image.
std::string record_text_in(const Path& path) {
  try {
    return read_png_record(InputFile(path));
  } catch (const std::runtime_error&) {
    return {};
  }
}

bool is_file(const Path& path) {
  std::error_code unreadable;
  return fs::is_regular_file(path, unreadable);
}

// Empty unless they are all there.
std::vector<std::string> paths_in(const Path& folder, const RecordedInput& input) {
  std::vector<std::string> paths;
  for (const std::string& name : input.files) {
    const bool is_there = is_file(folder / name);
    if (!is_there && !is_sample_name(name)) return {};
    paths.push_back(is_there ? (folder / name).string() : name);
  }
  return paths;
}

SourceOptions reading_for(const Screenshot& screenshot, const Path& folder,
                          const SourceOptions& asked) {
  SourceOptions options = screenshot.record.input.reading;
  const std::string truth = std::exchange(options.truth, asked.truth);
  for (const Path& place : {folder, folder.parent_path(), screenshot.path.parent_path()}) {
    if (options.truth.empty() && is_file(place / truth)) options.truth = place / truth;
  }
  if (!asked.columns.empty()) options.columns = asked.columns;
  if (asked.raw) options.raw = asked.raw;
  if (asked.spacing) options.spacing = asked.spacing;
  if (asked.spacing || asked.takes_file_spacing)
    options.takes_file_spacing = asked.takes_file_spacing;
  if (asked.selection != Selection{}) options.selection = asked.selection;
  options.decimal_comma |= asked.decimal_comma;
  options.transpose |= asked.transpose;
  options.flip_x |= asked.flip_x;
  options.flip_y |= asked.flip_y;
  return options;
}

std::shared_ptr<const Source> source_in(const Path& folder, const Screenshot& screenshot,
                                        const SourceOptions& asked) {
  const RecordedInput& input = screenshot.record.input;
  const std::vector<std::string> paths = paths_in(folder, input);
  if (paths.empty()) return nullptr;
  const SourceOptions options = reading_for(screenshot, folder, asked);
  if (input.is_folder) {
    auto whole = std::make_shared<const Source>(std::vector{folder.string()}, options);
    if (whole->file_names() == input.files) return whole;
  }
  return std::make_shared<const Source>(paths, options);
}

// Other patients' folders have slices of the same names, so among several only the hash decides.
std::shared_ptr<const Source> search(const Path& start, const Screenshot& screenshot,
                                     const SourceOptions& asked) {
  const RecordedInput& input = screenshot.record.input;
  std::vector<Path> folders{start};
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(start, unreadable)) {
    if (entry.is_directory(unreadable)) folders.push_back(entry);
  }
  std::erase_if(folders, [&](const Path& folder) { return paths_in(folder, input).empty(); });
  const bool has_samples_only = std::ranges::all_of(input.files, is_sample_name);
  if (folders.size() == 1 || has_samples_only) return source_in(folders.front(), screenshot, asked);
  for (const Path& folder : folders) {
    try {
      if (hash_of(*source_in(folder, screenshot, {})->load(input.slice)) == input.hash)
        return source_in(folder, screenshot, asked);
    } catch (const std::exception&) {
      continue;  // it is not this one
    }
  }
  return source_in(start, screenshot, asked);
}

}  // namespace

std::optional<Screenshot> screenshot_among(const std::vector<std::string>& inputs) {
  const std::string text = inputs.empty() ? "" : record_text_in(inputs[0]);
  if (text.empty() || (inputs.size() > 1 && !record_text_in(inputs[1]).empty()))
    return std::nullopt;
  try {
    const Record record = parse_record(text);
    const Setup& setup = record.setup;
    return Screenshot{fs::absolute(inputs[0]),
                      record,
                      {inputs.begin() + 1, inputs.end()},
                      setup.variant + (setup.block ? ' ' + size_text(*setup.block) : "")};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        std::format("cannot open the experiment in {}: {}. It can be opened as a plain image, with "
                    "--plain or from the File menu",
                    inputs[0], error.what()));
  }
}

std::shared_ptr<const Source> source_of(const Screenshot& screenshot, const SourceOptions& asked) {
  const std::vector<std::string>& named = screenshot.inputs;
  if (named.empty()) return search(screenshot.path.parent_path(), screenshot, asked);
  if (std::error_code missing; named.size() == 1 && fs::is_directory(named[0], missing)) {
    if (auto found = search(named[0], screenshot, asked)) return found;
  }
  return std::make_shared<const Source>(
      named, reading_for(screenshot, Path(named[0]).parent_path(), asked));
}

std::string missing_text(const Screenshot& screenshot) {
  const RecordedInput& input = screenshot.record.input;
  const std::size_t count = input.files.size();
  return std::format(
      "{} shows {}{} ({}), which is not beside it", screenshot.path.filename().string(),
      count > 2 || input.is_folder ? std::format("a stack of {} files with ", count) : "",
      input.name, input.shape);
}

std::string hash_warning(const Screenshot& screenshot, const Input& input) {
  const std::string& recorded = screenshot.record.input.hash;
  const std::string hash = recorded.empty() ? "" : hash_of(input);
  if (hash == recorded) return {};
  return std::format("Warning: {} is not the input that {} shows. Its hash is {}, not {}.",
                     input.name, screenshot.path.filename().string(), hash, recorded);
}

}  // namespace ks
