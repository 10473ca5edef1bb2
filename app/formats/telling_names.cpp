#include "app/formats/telling_names.hpp"

#include <algorithm>
#include <cctype>
#include <string>
#include <vector>

namespace ks {
namespace {

// In lower case and without a plural's s. A capital after a small letter starts a word.
std::vector<std::string> words_of_name(std::string_view name) {
  std::vector<std::string> words(1);
  for (unsigned char before = 0; const unsigned char c : name.substr(name.rfind('/') + 1)) {
    if (std::isalpha(c) == 0 || (std::isupper(c) != 0 && std::islower(before) != 0))
      words.emplace_back();
    if (std::isalpha(c) != 0) words.back() += static_cast<char>(std::tolower(c));
    before = c;
  }
  for (std::string& word : words) {
    if (word.ends_with('s') && word != "fundus") word.pop_back();
  }
  return words;
}

bool name_has_any(std::string_view name, std::initializer_list<std::string_view> telling) {
  return std::ranges::any_of(words_of_name(name), [&](const std::string& word) {
    return std::ranges::count(telling, word) > 0;
  });
}

}  // namespace

bool is_named_as_scan(std::string_view name) {
  return name_has_any(name, {"bscan", "image", "img", "oct", "raw", "scan", "vol", "volume"});
}

bool is_named_as_side_picture(std::string_view name) {
  return name_has_any(name, {"fundus", "localizer", "preview", "slo", "thumb", "thumbnail"});
}

bool is_named_as_labels(std::string_view name) {
  return name_has_any(name, {"annotation", "gt", "label", "layer", "manual", "mask", "seg",
                             "segmentation", "truth"});
}

}  // namespace ks
