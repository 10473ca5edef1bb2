#pragma once

#include <optional>
#include <vector>

#include "gpu/core/filter.hpp"
#include "gpu/user/source_text.hpp"

namespace ks {

// A user's file, and the versions of it that compiled.
struct KernelFile {
  std::string path;
  std::string name;
  Diagnostics diagnostics;  // of the last save
  bool has_errors = false;  // so the newest version is older than the file

  const Filter* filter = nullptr;        // null until there is a version
  std::vector<const Variant*> versions;  // oldest first, each with the constants chosen for it
  int saves = 0;                         // that compiled
};

// The filter's own, then the users'.
std::vector<const Variant*> variants_of(const Filter& filter, const std::vector<KernelFile>& files);
// Ours, then the users'.
std::vector<const Filter*> filters_with(const std::vector<KernelFile>& files);

// What compute-sanitizer made of a run.
struct SanitizerReport {
  std::string summary;
  Diagnostics findings;
};

// The users' files that the window watches.
struct Kernels {
  std::vector<KernelFile> files;
  std::optional<SanitizerReport> sanitizer_report;
  bool is_compiling = false;
  bool is_sanitizing = false;
};

}  // namespace ks
