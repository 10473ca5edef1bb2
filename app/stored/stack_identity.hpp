#pragma once

#include "app/sources/source.hpp"
#include "app/stored/corrections_file.hpp"
#include "gpu/core/progress.hpp"

namespace ks {

// Whether its files, named one by one, differ only in their numbers.
bool has_numbered_files(const Source& source);

// A stack's slices by their pixels, which is how saved corrections find theirs.
class StackIdentity {
 public:
  // Reads every slice. One that is damaged, or not laid out as `grey`, gets no hash.
  StackIdentity(const Source& source, const Layout& grey, Progress& progress);

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] int slice_count() const { return static_cast<int>(hashes_.size()); }
  [[nodiscard]] bool has_hash(int slice) const { return !hashes_.at(slice).empty(); }
  [[nodiscard]] bool has_pixels_of(const StackIdentity& other) const {
    return hashes_ == other.hashes_;
  }

  // An entry that stands for that slice, with no corrections yet.
  [[nodiscard]] SavedSlice entry_for(int slice) const;
  // Empty if the entry is of no slice here.
  [[nodiscard]] std::optional<int> slice_of(const SavedSlice& entry) const;
  // The slice that a file of format 1 means by that index.
  [[nodiscard]] int slice_in_format_1(int index) const { return format_1_order_.at(index); }

 private:
  Size size_;
  std::vector<std::string> hashes_;
  std::vector<std::string> names_;
  std::vector<int> format_1_order_;
  std::map<std::string, std::vector<int>> slices_by_hash_;
};

}  // namespace ks
