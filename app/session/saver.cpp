#include "app/session/saver.hpp"

namespace ks {

void Saver::save(const std::string& what, const std::string& extension, Writer write,
                 const Path& chosen) {
  saving_.push_back(std::async(
      std::launch::async,
      [what, extension, chosen, writer = std::move(write), inputs = session_.source().folders()] {
        Path folder = !chosen.empty() ? chosen : std::filesystem::current_path();
        // In the input's own folder a picture would become a slice.
        const auto is_current = [&](const Path& input) {
          std::error_code gone;
          return std::filesystem::equivalent(input, folder, gone);
        };
        if (extension == ".png" && std::ranges::any_of(inputs, is_current))
          folder = folder.parent_path();
        return write_new_file(folder / ("kernelscope-" + what), extension, writer);
      }));
}

void Saver::collect(Clock::duration patience) {
  std::erase_if(saving_, [&](std::future<Path>& saved) {
    if (saved.wait_for(patience) != std::future_status::ready) return false;
    try {
      session_.messenger().say("saved " + saved.get().string());
    } catch (const std::exception& error) {
      session_.messenger().warn(error.what());
    }
    return true;
  });
}

}  // namespace ks
