#pragma once

#include <nlohmann/json.hpp>

#include "gpu/core/param.hpp"

// Only for the files that write JSON: the library is slow to compile.
namespace ks {

using Json = nlohmann::ordered_json;

inline Json value_json(const Param& param, const Value& value) {
  if (param.kind == ParamKind::flag) return value.word == "true";
  if (!value.word.empty()) return value.word;
  constexpr double largest_exact = 0x1p53;
  if (param.is_whole() && value.number < largest_exact) return static_cast<i64>(value.number);
  return value.number;
}

// A file's name need not be UTF-8, and must not cost the results.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace ks
