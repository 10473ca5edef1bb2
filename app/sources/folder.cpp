#include "app/sources/folder.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "app/formats/recognise.hpp"
#include "app/formats/selecting.hpp"
#include "app/sources/dicom_series.hpp"
#include "app/sources/odd_pictures.hpp"

namespace ks {
namespace {

namespace fs = std::filesystem;

std::vector<Path> files_in(const Path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    // A link whose slice is gone must be named, not passed over.
    std::error_code broken;
    const bool is_lost =
        entry.is_symlink() && !entry.exists(broken) && format_named(entry) != nullptr;
    if (!is_hidden(entry) && (is_lost || entry.is_regular_file(broken)))
      names.push_back(entry.path().filename());
  }
  std::ranges::sort(names, naturally_before);
  std::vector<Path> files;
  files.reserve(names.size());
  for (const std::string& name : names) files.push_back(folder / name);
  return files;
}

bool has_folders(const Path& folder) {
  std::error_code unreadable;
  return std::ranges::any_of(fs::directory_iterator(folder, unreadable),
                             [&](const fs::directory_entry& entry) {
                               return !is_hidden(entry) && entry.is_directory(unreadable);
                             });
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

// Nothing for a file that is not meant as a slice.
std::optional<FileKind> kind_of(const Path& path) {
  const FileFormat* format = nullptr;
  const FileFormat* named = format_named(path);
  try {
    format = format_of(InputFile(path));
  } catch (const std::system_error&) {
    if (named == nullptr) return FileKind::picture;  // it may be a slice, so it is to be refused
  } catch (const std::runtime_error&) {
    format = nullptr;  // it is empty
  }
  if (format == nullptr) format = named;
  return format == nullptr ? std::nullopt : std::optional(format->kind);
}

// A damaged file keeps its place and fails when it is loaded, so that the others can be looked at.
PartGroup open_files(const std::vector<Path>& files, const SourceOptions& options) {
  PartGroup group{.files = files};
  std::vector<std::string> without_pixels;
  for (const Path& path : files) {
    try {
      SourcePart part = open_part(path, options);
      if (part.contents.pages == 0 && part.contents.other_files.empty())
        without_pixels.push_back(part.name);
      if (part.contents.pages > 0 && !part.contents.is_series)
        group.parts.push_back(std::move(part));
    } catch (const std::runtime_error&) {
      group.parts.push_back(
          {path.filename(),
           path,
           {},
           [error = std::current_exception()](int) -> Decoded { std::rethrow_exception(error); },
           true});
    }
  }
  if (!without_pixels.empty())
    group.whole.notes.push_back("passed over, as without pixels: " + first_few(without_pixels));
  return group;
}

// A damaged file's place in the series is unknown, so it comes last.
PartGroup open_scanners_files(const std::vector<Path>& files, const SourceOptions& options) {
  PartGroup group = open_files(files, options);
  const auto last =
      std::ranges::stable_partition(group.parts, std::logical_not{}, &SourcePart::is_damaged);
  const std::vector<SourcePart> damaged(last.begin(), last.end());
  group.parts.erase(last.begin(), last.end());
  select_series(group, options.selection);
  order_series(group);
  group.parts.insert(group.parts.end(), damaged.begin(), damaged.end());
  return group;
}

i64 slices_in(const PartGroup& group) {
  i64 slices = 0;
  for (const SourcePart& part : group.parts) slices += part.contents.pages;
  return slices;
}

// A scanner's files count if a series is chosen, or if they have as many slices as the pictures,
// which are then previews. Containers count only alone.
PartGroup open_likeliest_kind(const std::vector<Path>& files, const SourceOptions& options) {
  std::map<FileKind, std::vector<Path>> by_kind;
  for (const Path& path : files) {
    if (const std::optional<FileKind> kind = kind_of(path)) by_kind[*kind].push_back(path);
  }
  PartGroup group = open_files(by_kind[FileKind::picture], options);
  if (options.selection.is_as_stored && !group.parts.empty()) return group;
  FileKind taken = FileKind::picture;
  if (PartGroup scans = open_scanners_files(by_kind[FileKind::scanner], options);
      !scans.parts.empty() &&
      (slices_in(scans) >= slices_in(group) || !options.selection.dataset.empty())) {
    group = std::move(scans);
    taken = FileKind::scanner;
  } else if (group.parts.empty()) {
    group = open_files(by_kind[FileKind::container], options);
    taken = FileKind::container;
  } else {
    pass_over_odd_pictures(group);
  }
  std::vector<std::string> others;
  for (const auto& [kind, paths] : by_kind) {
    if (kind == taken) continue;
    for (const Path& path : paths) others.push_back(path.filename());
    group.files.insert(group.files.end(), paths.begin(), paths.end());
  }
  if (!others.empty())
    group.whole.notes.push_back("passed over, as of another kind than the slices: " +
                                first_few(others));
  return group;
}

}  // namespace

bool is_hidden(const Path& path) {
  return path.filename().string().starts_with('.');
}

PartGroup open_folder(const Path& folder, const SourceOptions& options) {
  std::vector<Path> files = naming_file(folder, [&] { return files_in(folder); });
  if (options.raw) keep_raw_slices(files, *options.raw);
  PartGroup group = options.raw ? open_files(files, options) : open_likeliest_kind(files, options);
  const auto directory = std::ranges::find(
      files, "dicomdir", [](const Path& it) { return lower_case(it.filename().string()); });
  const bool has_slices_here =
      !group.parts.empty() &&
      (options.raw || options.selection.is_as_stored || group.parts[0].contents.place);
  if (directory != files.end() && !has_slices_here)
    return open_dicom_directory(open_part(*directory, options), options);
  if (!group.parts.empty()) return group;
  const std::string message =
      std::format("cannot open {}: the folder holds no images{}", folder.string(),
                  has_folders(folder) ? ", and the folders within it have to be named" : "");
  if (files.empty()) throw std::runtime_error(message);
  throw UnknownFormat(message + "; slices without a header need --raw WxH:TYPE");
}

PartGroup open_dicom_directory(const SourcePart& directory, const SourceOptions& options) {
  PartGroup group = open_scanners_files(directory.contents.other_files, options);
  if (group.parts.empty())
    throw std::runtime_error(
        std::format("cannot open {}: it holds no images", directory.path.string()));
  group.directory = directory.path;
  group.files.push_back(directory.path);
  return group;
}

}  // namespace ks
