#pragma once

#include "app/sources/source.hpp"

// Where the corrections of a source are saved, and where they are looked for.
namespace ks {

constexpr std::string_view corrections_ending = ".corrections.json";

// What --corrections says: "auto" or nothing, "none", or else a file.
inline bool names_corrections_file(std::string_view choice) {
  return !choice.empty() && choice != "auto" && choice != "none";
}

struct CorrectionPlaces {
  CorrectionPlaces(const Source& source, const std::string& choice);

  // `home`, `spare`, and then every other file that may know of these slices. All exist.
  [[nodiscard]] std::vector<Path> existing_files() const;
  // Whether it is named after this input, however that was read.
  [[nodiscard]] bool is_own(const Path& file) const;
  // Whether the input that it is named after has been renamed or moved.
  [[nodiscard]] bool has_lost_its_input(const Path& file) const;
  // Lets `home` be found when the input has moved away from it.
  void leave_link_to_home() const;

  bool is_named;
  Path home;       // the named file, or the one beside the input, or else `spare`
  Path spare;      // in the state folder, for when `home` cannot be written
  Path of_folder;  // the folder's file, if the inputs are several of its slices in their order
  SourceOptions reading;

 private:
  std::vector<Path> folders_;  // to look in
};

Path corrections_folder();

}  // namespace ks
