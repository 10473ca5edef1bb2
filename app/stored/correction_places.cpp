#include "app/stored/correction_places.hpp"

#include <algorithm>
#include <set>

#include "app/sources/samples.hpp"
#include "app/stored/corrections_file.hpp"
#include "app/stored/json.hpp"
#include "app/stored/kept_file.hpp"
#include "app/stored/stack_identity.hpp"

namespace ks {
namespace {

namespace fs = std::filesystem;

// "scan.png" of "scan.png.corrections.json" and of "scan.png.0123abcd.corrections.json".
std::string input_named_in(const Path& file) {
  const Path name = Path(file).replace_extension().replace_extension();
  const std::string last = name.extension();
  const bool has_reading =
      last.size() == 9 && last.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
  return has_reading ? Path(name).replace_extension() : name;
}

// The one that holds all the files of a list, if they stand in its own order.
Path folder_listed_by(const Source& source) {
  const std::vector<Path>& files = source.files();
  const auto is_beside_first = [&](const Path& it) {
    return it.parent_path() == files.front().parent_path();
  };
  const bool lists_folder =
      source.inputs().size() > 1 && source.folders().empty() && !files.empty() &&
      std::ranges::all_of(files, is_beside_first) &&
      (has_numbered_files(source) || std::ranges::is_sorted(source.file_names(), naturally_before));
  return lists_folder ? real_path(fs::absolute(files.front()).parent_path()) : Path();
}

}  // namespace

Path corrections_folder() {
  return real_path(state_folder() / "corrections");
}

CorrectionPlaces::CorrectionPlaces(const Source& source, const std::string& choice)
    : is_named(names_corrections_file(choice)), reading(placing_of(source.options())) {
  if (is_named) {
    home = real_path(choice);
    spare = corrections_folder() / "named" / checksum_of(home.string()) += corrections_ending;
    return;
  }
  std::string names;
  std::set<Path> folders{corrections_folder()};
  Path input;
  for (const std::string& name : source.inputs()) {
    input = is_sample_name(name) ? Path(name) : real_path(name);
    names += input.string() + '\n';
    if (!input.is_absolute()) continue;
    folders.insert(input.parent_path());
    // A file may be a slice of a folder, whose corrections lie beside that.
    if (source.folders().empty()) folders.insert(input.parent_path().parent_path());
  }
  folders_.assign(folders.begin(), folders.end());
  // Each reading has a file of its own, as format 1 needed.
  const std::string ending =
      (reading == SourceOptions{} ? "" : '.' + checksum_of(json_text(reading_json(reading)))) +
      std::string(corrections_ending);
  spare = corrections_folder() / (checksum_of(names) + ending);
  home = source.inputs().size() == 1 && input.is_absolute() ? Path(input.string() + ending) : spare;
  if (const Path folder = folder_listed_by(source); !folder.empty())
    of_folder = folder.string() + ending;
}

std::vector<Path> CorrectionPlaces::existing_files() const {
  std::set<Path> others;
  std::error_code unreadable;
  for (const Path& folder : folders_) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
      if (entry.path().native().ends_with(corrections_ending) && entry.exists(unreadable))
        others.insert(entry.is_symlink(unreadable) ? real_path(entry) : entry.path());
    }
  }
  std::vector<Path> files;
  for (const Path& own : {home, spare}) {
    others.erase(real_path(own));
    if (fs::exists(own, unreadable) && std::ranges::count(files, own) == 0) files.push_back(own);
  }
  files.insert(files.end(), others.begin(), others.end());
  return files;
}

bool CorrectionPlaces::is_own(const Path& file) const {
  return std::ranges::any_of(std::array{home, spare, of_folder}, [&](const Path& own) {
    return !own.empty() && input_named_in(own) == input_named_in(file);
  });
}

bool CorrectionPlaces::has_lost_its_input(const Path& file) const {
  std::error_code unreadable;
  return file.parent_path() != spare.parent_path() && !fs::exists(input_named_in(file), unreadable);
}

void CorrectionPlaces::leave_link_to_home() const {
  if (is_named || home == spare) return;
  std::error_code not_needed_to_save;
  fs::create_directories(spare.parent_path(), not_needed_to_save);
  fs::create_symlink(home, spare.parent_path() / ("link-" + spare.filename().string()),
                     not_needed_to_save);
}

}  // namespace ks
