#include "gpu/core/leniency.hpp"

#include <algorithm>
#include <format>

namespace ks {

Leniency Leniency::with(const Leniency& other) const {
  return {std::max(absolute, other.absolute), std::max(relative, other.relative),
          std::max(border, other.border)};
}

std::string Leniency::text() const {
  std::string words;
  if (absolute > 0 || relative > 0) words = std::format("within a tolerance of {:g}", absolute);
  if (relative > 0) words += std::format(" + {:g}%", 100 * relative);
  if (border == 0) return words;
  return std::format("{}{}ignoring a border of {}", words, words.empty() ? "" : ", ", border);
}

}  // namespace ks
