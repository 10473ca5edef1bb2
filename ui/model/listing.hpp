#pragma once

#include <filesystem>
#include <string>
#include <vector>

// What the file dialogs show of a folder.
namespace ks {

struct FileType {
  std::string name;
  std::vector<std::string> extensions;  // in lower case; none for any file
};

struct ListedItem {
  std::string name;
  bool is_folder = false;
};

struct Listing {
  std::vector<ListedItem> items;  // the folders, then the files, each in natural order
  int other_files = 0;            // that the type leaves out
};

// Leaves hidden items out. Throws std::filesystem::filesystem_error.
Listing list_folder(const std::filesystem::path& folder, const FileType& type);

}  // namespace ks
