#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/core/plane.hpp"

// Numbers and names as every part of the program writes and reads them.
namespace ks {

// The shortest text that reads back as the same value of `type`.
std::string number_text(double value, SampleType type = SampleType::f64);
// A threshold, which is NaN when nothing is bright.
std::string level_text(double threshold, SampleType type);
std::string bytes_text(std::size_t bytes);
// "512", "24,576", "2.85 million"
std::string count_text(double count);
std::string time_text(double microseconds);
// "768×496 u8", "640×480 RGB u16"
std::string layout_text(const Layout& layout);
// "a, b or c"
std::string one_of(const std::vector<std::string>& words);
std::string lower_case(std::string_view text);
// "slice2" before "slice10", whatever the letter case.
bool naturally_before(const std::string& a, const std::string& b);

// Both want the whole text to be the number.
std::optional<double> parse_number(std::string_view text);
std::optional<int> parse_int(std::string_view text);

struct Size {
  int width = 0;
  int height = 0;
  bool operator==(const Size&) const = default;
};

// "32x8"
std::string size_text(Size size);
std::optional<Size> parse_size(std::string_view text);

}  // namespace ks
