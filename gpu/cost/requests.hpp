#pragma once

#include <algorithm>

#include "gpu/sim/observer.hpp"

// How a GPU splits one request of a warp into pieces.
namespace ks::cost {

constexpr u32 sector_bytes = 32;
constexpr u32 line_bytes = 128;

// At most a value for each lane, each once.
class Distinct {
 public:
  // Returns how often the value has now been added.
  u32 add(u32 value) {
    // Neighbouring lanes mostly have the same value or a higher one.
    if (count_ > 0 && value <= highest_) {
      for (u32 i = count_; i-- > 0;) {
        if (values_[i] == value) return ++repeats_[i];
      }
    }
    highest_ = std::max(highest_, value);
    values_[count_] = value;
    return repeats_[count_++] = 1;
  }

  [[nodiscard]] u32 size() const { return count_; }
  [[nodiscard]] std::span<const u32> values() const { return {values_.data(), count_}; }

 private:
  std::array<u32, sim::lane_count> values_;
  std::array<u32, sim::lane_count> repeats_;
  u32 count_ = 0;
  u32 highest_ = 0;
};

// The sectors that a block has loaded, which stand for its multiprocessor's L1 cache.
class SectorCache {
 public:
  void clear() { ++age_; }
  // Returns whether it was missing.
  bool fetch(u64 sector) {
    Entry& entry = entries_[(sector * 0x9e3779b97f4a7c15) >> (64 - index_bits)];
    if (entry.sector == sector && entry.age == age_) return false;
    entry = {sector, age_};
    return true;
  }

 private:
  static constexpr int index_bits = 12;
  struct Entry {
    u64 sector = 0;
    u64 age = 0;
  };

  std::vector<Entry> entries_ = std::vector<Entry>(1 << index_bits);
  u64 age_ = 0;
};

// Of global memory, counted from the region's start.
Distinct sectors_of(const sim::Access& access);
// The bytes that the lanes ask for, where neighbours that share an address count once.
u32 wanted_bytes(const sim::Access& access);

// Shared memory has 32 banks, each of which gives one word of 4 bytes in a pass.
struct Passes {
  u32 taken = 0;
  u32 least = 0;  // without any conflict
};
Passes passes_of(const sim::Access& access);

// A GPU interleaves the lanes' local memory word by word, so lanes at one index share a line.
struct LocalPieces {
  u32 lines = 0;
  u32 sectors = 0;
};
LocalPieces local_pieces_of(const sim::Access& access);

}  // namespace ks::cost
