#include "ui/model/listing.hpp"

#include <algorithm>

#include "gpu/core/text.hpp"

namespace ks {

Listing list_folder(const std::filesystem::path& folder, const FileType& type) {
  Listing listing;
  for (const std::filesystem::directory_entry& entry :
       std::filesystem::directory_iterator(folder)) {
    std::error_code unreadable;
    const ListedItem item{entry.path().filename(), entry.is_directory(unreadable)};
    if (item.name.starts_with('.')) continue;
    const std::string extension = lower_case(entry.path().extension().string());
    if (item.is_folder || type.extensions.empty() ||
        std::ranges::count(type.extensions, extension) > 0) {
      listing.items.push_back(item);
    } else {
      ++listing.other_files;
    }
  }
  std::ranges::sort(listing.items, [](const ListedItem& a, const ListedItem& b) {
    return a.is_folder != b.is_folder ? a.is_folder : naturally_before(a.name, b.name);
  });
  return listing;
}

}  // namespace ks
