#include "gpu/filters/filters.hpp"

namespace ks {

const std::vector<Filter>& all_filters() {
  static const std::vector<Filter> filters{surface_filter(), trace_filter(),   sobel_filter(),
                                           erode_filter(),   similar_filter(), minconv_filter()};
  return filters;
}

const Filter& filter_named(std::string_view name) {
  return find_named(all_filters(), &Filter::name, name, "filter");
}

Variant reference_variant(Prepare* prepare) {
  return {"cpu-reference",
          Backend::cpu,
          prepare,
          {},
          "The definition as plain loops on one core. Every other variant is compared with it."};
}

std::string shared_memory_objection(std::size_t tile_bytes) {
  constexpr std::size_t on_every_card = std::size_t{48} * 1024;
  if (tile_bytes <= on_every_card) return {};
  return "needs " + bytes_text(tile_bytes) +
         " of shared memory for this block and window, and has " + bytes_text(on_every_card);
}

}  // namespace ks
