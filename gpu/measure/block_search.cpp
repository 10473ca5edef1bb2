#include "gpu/measure/block_search.hpp"

#include <algorithm>

namespace ks {
namespace {

void add_preferred(const Variant& variant, std::vector<Entry>& entries) {
  if (std::ranges::count(entries, variant.blocks.preferred, &Entry::block) == 0)
    entries.push_back({&variant, variant.blocks.preferred});
}

}  // namespace

std::vector<Entry> every_block(const Variant& variant) {
  std::vector<Entry> entries;
  for (const Block shape : variant.blocks.shapes()) entries.push_back({&variant, shape});
  add_preferred(variant, entries);
  return entries;
}

std::vector<Entry> leading_blocks(const Variant& variant, const Race& survey) {
  constexpr std::size_t leaders = 5;
  std::vector<Entry> entries;
  for (const RaceRow& row : survey.rows) {
    if (row.rank > 0 && row.block && entries.size() < leaders)
      entries.push_back({&variant, *row.block});
  }
  add_preferred(variant, entries);
  return entries;
}

}  // namespace ks
