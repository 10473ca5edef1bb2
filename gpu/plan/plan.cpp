#include "gpu/plan/plan.hpp"

#include <algorithm>

namespace ks {

const PlannedArray* Plan::first(PlannedArray::Role role) const {
  const auto found = std::ranges::find(arrays, role, &PlannedArray::role);
  return found == arrays.end() ? nullptr : &*found;
}

const PlannedArray* Plan::named(std::string_view name) const {
  const auto found = std::ranges::find(arrays, name, &PlannedArray::name);
  return found == arrays.end() ? nullptr : &*found;
}

}  // namespace ks
