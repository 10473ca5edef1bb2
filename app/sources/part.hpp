#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/formats/formats.hpp"

namespace ks {

// A file or a sample: one of the things that a source is made of.
struct SourcePart {
  std::string name;
  Path path;  // empty for a sample
  Contents contents;
  std::function<Decoded(int page)> read;
  bool is_damaged = false;  // it has one page, which throws when it is read
};

// Errors name the file, now and when a page is read.
SourcePart open_part(const Path& path, const SourceOptions& options, const TextOptions& text = {});
// One of a stack's files. A damaged one keeps its place and fails when it is loaded, so that the
// others can be looked at.
SourcePart open_slice(const Path& path, const SourceOptions& options);

// What one INPUT, or several DICOM files, stand for.
struct PartGroup {
  std::vector<SourcePart> parts;
  std::vector<Path> files;  // all that were looked into, whether or not they became parts
  Contents whole;  // what holds for the group rather than for a file: notes, series, spacing
  Path directory;  // the DICOMDIR or XML that listed the files, if one did
};

}  // namespace ks
