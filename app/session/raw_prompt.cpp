#include "app/session/raw_prompt.hpp"

#include "app/formats/raw.hpp"

namespace ks {
namespace {

namespace fs = std::filesystem;

// Of a folder, the largest file stands for the slices.
Path raw_file_of(const Path& path) {
  if (!fs::is_directory(path)) return path;
  Path largest = path;
  for (std::uintmax_t most = 0; const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (!entry.is_regular_file() || entry.file_size() <= most) continue;
    most = entry.file_size();
    largest = entry;
  }
  return largest;
}

}  // namespace

RawPrompt raw_prompt_for(const std::string& path, const std::optional<RawLayout>& layout) {
  const InputFile file(raw_file_of(path));
  RawPrompt prompt{path, layout.value_or(RawLayout{{512, 512}}), file.size()};
  if (std::optional<Image> image = preview_raw(file, prompt.layout))
    prompt.preview = image_input(path, share(std::move(*image)));
  try {
    open_raw(file, prompt.layout);
  } catch (const std::runtime_error& error) {
    prompt.mismatch = error.what();
  }
  return prompt;
}

}  // namespace ks
