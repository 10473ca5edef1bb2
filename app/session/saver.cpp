#include "app/session/saver.hpp"

namespace ks {

void Saver::save(const std::string& what, const std::string& extension, Writer write,
                 const Path& chosen) {
  saving_.push_back(
      std::async(std::launch::async, [what, extension, chosen, writer = std::move(write),
                                      source = session_.inputs().opened().source()] {
        Path folder = real_path(!chosen.empty() ? chosen : ".");
        InputFiles read;
        read.add(*source);
        while (folder.has_filename() && read.would_gain_slice(folder / (what + extension)))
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
