#include "app/session/input_watcher.hpp"

#include <utility>

namespace ks {

std::shared_ptr<FileWatch> watch_of(const Source& source) {
  auto watch = std::make_shared<FileWatch>();
  for (const Path& file : source.files()) watch->add(file);
  for (const Path& folder : source.folders()) watch->add(folder);
  if (!source.options().truth.empty()) watch->add(source.options().truth);
  return watch;
}

bool InputWatcher::take_change(const std::shared_ptr<FileWatch>& watch) {
  worker_.deliver();
  if (std::exchange(changed_, nullptr) == watch) return true;
  if (worker_.is_busy() || Clock::now() < next_look_) return false;
  worker_.submit(
      [this, watch](Progress&, const Worker::Post& post) {
        constexpr auto rest = std::chrono::milliseconds(200);
        const auto start = Clock::now();
        const bool has_changed = watch->has_changed(rest);
        const auto end = Clock::now();
        post([=, this] {
          if (has_changed) changed_ = watch;
          next_look_ = end + rest + 20 * (end - start);
        });
      },
      [](const std::string&) {});  // a watch does not throw
  return false;
}

}  // namespace ks
