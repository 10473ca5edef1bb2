#pragma once

#include <string>

#include "app/formats/file.hpp"

namespace ks {

// kernelscope's folders under XDG_CONFIG_HOME and XDG_STATE_HOME. They need not exist yet.
Path config_folder();
Path state_folder();

// CRC-32, as eight hexadecimal digits.
std::string checksum_of(std::string_view text);

// While it lives, no other kernelscope reads and rewrites the folder's shared files. Where the file
// system has no locks, it does nothing.
class FolderLock {
 public:
  explicit FolderLock(const Path& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int descriptor_;
};

// A small file that the program reads at its start and keeps up to date. For one thread at a time.
class KeptFile {
 public:
  explicit KeptFile(Path path) : path_(std::move(path)) {}

  // Hands `parse` the text, if there is a file. Returns what the user must be told, or nothing. A
  // damaged file is set aside. One that is of a later version, or cannot be read, is never written.
  std::string read(const std::function<void(std::string_view)>& parse);
  // Unless that is the text from last time, even if writing it failed. The fields of a JSON object
  // that have not changed since then stay as another window has saved them.
  void write(const std::string& text);

 private:
  Path path_;
  std::string text_;
  bool is_ours_ = true;
};

}  // namespace ks
