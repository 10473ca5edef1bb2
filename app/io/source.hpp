#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/io/formats.hpp"
#include "gpu/core/input.hpp"

namespace ks {

struct SourceOptions {
  std::vector<std::string> columns;  // one for all the text series, or one each
  bool decimal_comma = false;
};

// What a list of INPUT arguments stands for: an image, a stack of images, or two series. Opening
// one reads only headers. Every error names the file.
class Source {
 public:
  explicit Source(const std::vector<std::string>& inputs, const SourceOptions& options = {});

  [[nodiscard]] bool is_stack() const { return is_stack_; }
  [[nodiscard]] bool is_series() const { return !series_.empty(); }
  // Only `load` insists on two series, so that the window can pair one with the next.
  [[nodiscard]] bool is_one_series() const { return series_.size() == 1; }
  [[nodiscard]] int slice_count() const {
    return is_series() ? 1 : static_cast<int>(slices_.size());
  }
  // Throws UsageError if writing there would overwrite one of the inputs.
  void require_not_an_input(const Path& output) const;

  [[nodiscard]] SharedInput load(int slice = 0) const;

 private:
  struct Item {
    std::string name;
    std::function<Image()> read;
  };

  void add(const std::string& name, const Contents& contents,
           const std::function<Image(int)>& read);
  void add_file(const Path& path, const TextOptions& text, bool images_only);
  void add_folder(const Path& folder);

  std::vector<Item> slices_;
  std::vector<Item> series_;
  std::vector<Path> files_;
  bool is_stack_ = false;
};

}  // namespace ks
