#include "app/formats/telling_names.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <ranges>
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

std::map<std::string, std::string> telling_paths(const std::set<std::string>& paths) {
  for (int parts = 1;; ++parts) {
    std::map<std::string, std::string> shorter;
    std::map<std::string, std::string> wholes;
    bool are_apart = true;
    for (const std::string& path : paths) {
      const std::string whole = std::filesystem::path(path).lexically_normal();
      std::size_t slash = whole.size();
      for (int i = 0; i < parts && slash != std::string::npos; ++i)
        slash = slash == 0 ? std::string::npos : whole.rfind('/', slash - 1);
      const std::string& end = shorter[path] = whole.substr(slash + 1);
      are_apart &= wholes.try_emplace(end, whole).first->second == whole;
    }
    if (are_apart) return shorter;
  }
}

std::string with_replacements(std::string_view text,
                              const std::map<std::string, std::string>& replacements) {
  const auto longest_first = replacements | std::views::reverse;
  std::string result;
  while (!text.empty()) {
    const auto found = std::ranges::find_if(longest_first, [&](const auto& it) {
      return !it.first.empty() && text.starts_with(it.first);
    });
    result += found == longest_first.end() ? text.substr(0, 1) : found->second;
    text.remove_prefix(found == longest_first.end() ? 1 : found->first.size());
  }
  return result;
}

}  // namespace ks
