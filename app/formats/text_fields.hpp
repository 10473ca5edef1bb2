#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace ks {

// The lines "KEY: VALUE" or "KEY=VALUE" of a header. Keys are found in lower case and without
// spaces.
class TextFields {
 public:
  TextFields(std::string_view text, char separator);

  // Empty if there is none.
  [[nodiscard]] std::string operator[](std::string_view key) const;

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace ks
