#include "ui/model/kernel_file.hpp"

#include <algorithm>

#include "gpu/filters/filters.hpp"

namespace ks {

std::vector<const Variant*> variants_of(const Filter& filter,
                                        const std::vector<KernelFile>& files) {
  std::vector<const Variant*> variants;
  variants.reserve(filter.variants.size());
  for (const Variant& variant : filter.variants) variants.push_back(&variant);
  for (const KernelFile& file : files) {
    if (file.filter == &filter)
      variants.insert(variants.end(), file.versions.begin(), file.versions.end());
  }
  return variants;
}

std::vector<const Filter*> filters_with(const std::vector<KernelFile>& files) {
  std::vector<const Filter*> filters;
  for (const Filter& filter : all_filters()) filters.push_back(&filter);
  for (const KernelFile& file : files) {
    if (file.filter != nullptr && std::ranges::count(filters, file.filter) == 0)
      filters.push_back(file.filter);
  }
  return filters;
}

}  // namespace ks
