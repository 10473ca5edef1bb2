#pragma once

#include "app/sources/file_watch.hpp"
#include "gpu/user/compiler.hpp"

// Users' kernels on disk.

namespace ks {

// Removes the .cu files from a list of inputs.
std::vector<std::string> take_kernel_names(std::vector<std::string>& inputs);

// The file and its local includes. Throws CompileError if one cannot be read.
KernelSource read_kernel_source(const std::string& path, FileWatch& watch);

// A file as it was read and compiled once.
struct Attempt {
  std::string path;
  KernelSource source;
  std::string filter;  // empty unless its declarations could be read
  Diagnostics diagnostics;
  FileWatch watch;

  [[nodiscard]] bool has_errors() const;
};

// For this sample type if the file has it, else for its first. Safe on any thread.
Attempt try_kernel(const std::string& path, SampleType type, int architecture);

// For a filter, or "custom". Throws UsageError for a wrong filter or name, and never overwrites.
void write_starting_kernel(const std::string& filter, const Path& path);

}  // namespace ks
