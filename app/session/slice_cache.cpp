#include "app/session/slice_cache.hpp"

#include <algorithm>

namespace ks {

SharedInput SliceCache::find(int slice) {
  const std::scoped_lock lock(mutex_);
  const auto found = kept_.find(slice);
  if (found == kept_.end()) return nullptr;
  found->second.last_use = ++uses_;
  return found->second.input;
}

SharedInput SliceCache::load(int slice) {
  if (SharedInput kept = find(slice)) return kept;
  SharedInput input = source_->load(slice);
  const std::scoped_lock lock(mutex_);
  if (kept_.try_emplace(slice, input, ++uses_).second) bytes_ += bytes_held_by(*input);
  while (bytes_ > budget_ && kept_.size() > 1) {
    const auto oldest =
        std::ranges::min_element(kept_, {}, [](const auto& it) { return it.second.last_use; });
    bytes_ -= bytes_held_by(*oldest->second.input);
    kept_.erase(oldest);
  }
  return input;
}

int SliceCache::room_beside(const Input& slice) const {
  return static_cast<int>(budget_ / 2 / bytes_held_by(slice));
}

std::size_t bytes_held_by(const Input& slice) {
  const std::size_t grey = slice.grey == slice.stored ? 0 : slice.grey->layout().bytes();
  return slice.stored->layout().bytes() + grey +
         slice.histogram.counts.size() * (sizeof(u64) + sizeof(double));
}

}  // namespace ks
