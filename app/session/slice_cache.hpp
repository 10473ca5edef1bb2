#pragma once

#include <map>
#include <mutex>

#include "app/sources/source.hpp"

namespace ks {

// The slices of a source that were used last, within a fixed amount of memory. Safe on any thread.
class SliceCache {
 public:
  static constexpr std::size_t default_budget = 512'000'000;

  explicit SliceCache(std::shared_ptr<const Source> source, std::size_t budget = default_budget)
      : source_(std::move(source)), budget_(budget) {}

  [[nodiscard]] const std::shared_ptr<const Source>& source() const { return source_; }
  // Null if it would have to be read.
  SharedInput find(int slice);
  SharedInput load(int slice);
  // How many like this one may be read ahead without pushing it out.
  [[nodiscard]] int room_beside(const Input& slice) const;

 private:
  struct Kept {
    SharedInput input;
    u64 last_use = 0;
  };

  std::shared_ptr<const Source> source_;
  std::size_t budget_;
  std::mutex mutex_;
  std::map<int, Kept> kept_;
  std::size_t bytes_ = 0;
  u64 uses_ = 0;
};

// What it keeps alive on the host.
std::size_t bytes_held_by(const Input& slice);

}  // namespace ks
