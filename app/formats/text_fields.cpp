#include "app/formats/text_fields.hpp"

#include <algorithm>
#include <ranges>

#include "gpu/core/text.hpp"

namespace ks {

TextFields::TextFields(std::string_view text, char separator) {
  for (const auto part : std::views::split(text, '\n')) {
    const std::string_view line(part.begin(), part.end());
    const std::size_t at = line.find(separator);
    // NRRD's "KEY:=VALUE" is the writer's own, whatever its key.
    if (at == std::string_view::npos || line.substr(at).starts_with(":=")) continue;
    std::string key = lower_case(line.substr(0, at));
    std::erase_if(key, [](char c) { return c == ' ' || c == '\t'; });
    std::string_view value = line.substr(at + 1);
    value.remove_prefix(std::min(value.find_first_not_of(" \t"), value.size()));
    values_.emplace(std::move(key), value.substr(0, value.find_last_not_of(" \t\r") + 1));
  }
}

std::string TextFields::operator[](std::string_view key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? "" : found->second;
}

}  // namespace ks
