#pragma once

#include <map>
#include <mutex>

#include "gpu/explain/finding.hpp"
#include "gpu/sim/observer.hpp"

namespace ks {

constexpr const char* output_name = "the output";

// A finding, with what tells whether it is a cause or only a consequence of another.
struct Clue {
  Finding finding;
  std::string region;  // that was raced for, or read unwritten
  bool is_shared = false;
  const sim::Op* last_barrier = nullptr;  // before a race
  bool steers = false;                    // an unwritten value has reached an address or a branch
  std::optional<u32> victim;              // a thread of the current block whose output it spoils
};

// A read of memory that nobody had written.
struct UnwrittenRead {
  sim::Trail trail;
  std::string region;
};

// What the observers of one run have found, over all its launches. Clues come only from blocks that
// run in order.
struct Evidence {
  std::vector<Clue> clues;
  std::map<u16, Clue>
      in_output;  // by origin: garbage that was stored there, and may be overwritten

  std::mutex mutex;                     // for the rest, and for the origins in global memory
  std::vector<UnwrittenRead> reads{1};  // by origin, from 1
  std::map<std::pair<const sim::Op*, u64>, u16> origins;  // by load and region
};

// Each observer is defined in the file of its subject.
std::unique_ptr<sim::Observer> watch_races(Evidence& evidence, bool is_in_order);
std::unique_ptr<sim::Observer> watch_initialisation(Evidence& evidence, bool is_in_order);
// Gives each clue that has a victim a pixel which that thread wrote. For blocks in order.
std::unique_ptr<sim::Observer> watch_victims(Evidence& evidence);

}  // namespace ks
