#pragma once

#include <vector>

#include "gpu/core/filter.hpp"

namespace ks {

const std::vector<Filter>& all_filters();

// Throws UsageError, listing the filters.
const Filter& filter_named(std::string_view name);

// Each is defined, with its tables, in its folder's filter.cpp.
Filter surface_filter();
Filter trace_filter();
Filter sobel_filter();
Filter erode_filter();
Filter similar_filter();
Filter minconv_filter();

// The first row of every table of variants.
Variant reference_variant(Prepare* prepare);

// The objection of a variant whose tile takes this much shared memory, if any.
std::string shared_memory_objection(std::size_t tile_bytes);

}  // namespace ks
