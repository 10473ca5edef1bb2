#pragma once

#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/core/sample_type.hpp"

namespace ks {

enum class ParamKind : u8 {
  integer,
  odd,   // an odd integer
  rows,  // an integer that counts image rows
  real,
  level,   // a real in sample units, or one of the words
  choice,  // one of the words
  flag,    // the word true or false
};

// One row of a filter's table. Widgets, --set, help and tests all loop over these.
struct Param {
  std::string key;
  ParamKind kind = ParamKind::integer;
  std::string initial;
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  std::vector<std::string> words;
  std::string help;

  [[nodiscard]] bool takes_numbers() const {
    return kind != ParamKind::choice && kind != ParamKind::flag;
  }
  [[nodiscard]] bool is_whole() const {
    return kind == ParamKind::integer || kind == ParamKind::odd || kind == ParamKind::rows;
  }
};

// A word, or a number when the word is empty.
struct Value {
  double number = 0;
  std::string word;
  bool operator==(const Value&) const = default;
};

// Throws UsageError, saying what is allowed.
Value parse_value(const Param& param, std::string_view text);
std::string value_text(const Value& value);
// "a whole number from 1 to 32"
std::string allowed_text(const Param& param);

// A value for each of a filter's parameters.
class Settings {
 public:
  Settings() = default;
  explicit Settings(const std::vector<Param>& params);

  void set(const std::string& key, Value value) { values_.at(key) = std::move(value); }
  [[nodiscard]] bool has(const std::string& key) const { return values_.contains(key); }
  [[nodiscard]] const Value& at(const std::string& key) const { return values_.at(key); }
  [[nodiscard]] double number(const std::string& key) const { return at(key).number; }
  // Saturates: a count of rows has no upper limit.
  [[nodiscard]] int integer(const std::string& key) const;
  [[nodiscard]] bool is(const std::string& key, std::string_view word) const {
    return at(key).word == word;
  }
  bool operator==(const Settings&) const = default;

 private:
  std::map<std::string, Value> values_;
};

}  // namespace ks
