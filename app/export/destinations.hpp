#pragma once

#include <set>

#include "app/sources/source.hpp"

// The one check of all that is to be written against all that is read.
namespace ks {

struct Destination {
  std::string flag;  // that names it, such as "--json"
  Path path;
};

// Files are known by their device and inode, so no link or `..` hides one.
class InputFiles {
 public:
  // A file, or a folder with its slices. One that does not exist is passed over.
  void add(const Path& path);
  // With its labels and the files that its headers name.
  void add(const Source& source);

  // Whether a file written there would be read as a slice the next time.
  [[nodiscard]] bool would_gain_slice(const Path& output) const;

  // Throws UsageError if a destination is an input, would become a slice, or is another's file, or
  // if a report would replace a file of another kind. Throws, too, if one cannot be written.
  void require_safe(const std::vector<Destination>& destinations) const;
  // The same without that last test, for a folder that has yet to be made.
  void require_apart(const std::vector<Destination>& destinations) const;

 private:
  using FileId = std::pair<u64, u64>;

  static std::optional<FileId> id_of(const Path& path);
  void add_listed_folder(const Source& source);

  std::set<FileId> files_;
  // Each with the one extension that makes a file a slice, or an empty one for any image's.
  std::set<std::pair<FileId, std::string>> folders_;
};

}  // namespace ks
