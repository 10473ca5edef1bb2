#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/formats/formats.hpp"
#include "app/formats/raw.hpp"
#include "gpu/core/input.hpp"

namespace ks {

[[noreturn]] void throw_overwrites_input(const Path& output);

// What a list of INPUT arguments stands for: an image, a stack of images, or two series. Opening
// one reads only headers, and throws UnknownFormat for a file that may be raw. Every error names
// the file. Any number of threads may load at once.
class Source {
 public:
  explicit Source(const std::vector<std::string>& inputs, SourceOptions options = {});

  [[nodiscard]] const std::vector<std::string>& inputs() const { return inputs_; }
  [[nodiscard]] const SourceOptions& options() const { return options_; }
  [[nodiscard]] bool is_stack() const { return is_stack_; }
  [[nodiscard]] bool is_series() const { return !series_.empty(); }
  // Only `load` insists on two series, so that the window can pair one with the next.
  [[nodiscard]] bool is_one_series() const { return series_.size() == 1; }
  [[nodiscard]] int slice_count() const {
    return is_series() ? 1 : static_cast<int>(slices_.size());
  }
  // "slice061.png", "volume.tif, page 3": the name that `load` gives it.
  [[nodiscard]] std::string slice_name(int slice) const;

  // The names of its files or samples, in order and without their folders.
  [[nodiscard]] std::vector<std::string> file_names() const;
  [[nodiscard]] const std::vector<Path>& files() const { return files_; }
  [[nodiscard]] const std::vector<Path>& folders() const { return folders_; }

  // Throws UsageError if writing there would overwrite an input or the truth, or add a slice to a
  // folder that is an input.
  void require_not_an_input(const Path& output) const;

  [[nodiscard]] SharedInput load(int slice = 0) const;
  // Throws Refusal, naming the slice, unless its grey plane is laid out like the first slice's.
  [[nodiscard]] SharedInput load_matching(int slice, const Layout& first_grey) const;

 private:
  // A file or a sample.
  struct Part {
    std::string name;
    Contents contents;
    std::function<Decoded(int page)> read;
  };
  struct Slice {
    std::size_t part;
    int page;
  };

  std::vector<Part> open(const std::string& input, std::size_t position);
  std::vector<Part> open_folder(const Path& folder);
  Part part_of_file(const Path& path, u64 size, Pages pages);
  void add(Part part);

  std::vector<std::string> inputs_;
  SourceOptions options_;
  std::vector<Part> images_;
  std::vector<Slice> slices_;
  std::vector<Part> series_;
  std::vector<Path> files_;
  std::vector<Path> folders_;
  bool is_stack_ = false;
};

}  // namespace ks
