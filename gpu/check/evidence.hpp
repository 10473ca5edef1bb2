#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "gpu/check/finding.hpp"
#include "gpu/sim/observer.hpp"

namespace ks {

// A finding, with what tells whether it is a cause or only a consequence of another.
struct Clue {
  Finding finding;
  std::string region;  // that was raced for, or read unwritten
  bool is_shared = false;
  const sim::Op* last_barrier = nullptr;  // before a race
  bool steers = false;                    // an undefined value has reached an address or a branch
  std::optional<u32> victim;              // a thread of the current block whose output it spoils
  u16 origin = 0;                         // of that value; 0 for a clue of another kind
};

// Where an undefined value came from.
struct Origin {
  sim::Undefined::Cause cause{};
  sim::Trail trail;    // empty for an unset variable that has only been copied so far
  std::string text;    // what happened there, without a full stop
  std::string region;  // that was read unwritten, unless it was a thread's own memory
};

// What the observers of one run have found, over all its launches. Clues come only from blocks that
// run in order.
struct Evidence {
  std::vector<Clue> clues;
  // By origin: garbage that was stored in the output, and may yet be overwritten.
  std::map<u16, Clue> in_output;
  // Two accesses were ordered by a flag or a counter, perhaps only because of who came first.
  std::atomic<bool> depends_on_order = false;

  std::mutex mutex;                // for the rest, and for the origins in global memory
  std::vector<Origin> origins{1};  // from 1
  // By operation, and by region or lane.
  std::map<std::pair<const sim::Op*, u64>, u16> origin_numbers;
};

// For an undefined value that has reached the `sink` in the witness's thread.
Clue clue_for(const Evidence& evidence, u16 origin, sim::Witness witness, std::string_view sink);

// Each observer is defined in the file of its subject.
std::unique_ptr<sim::Observer> watch_races(Evidence& evidence, bool is_in_order);
std::unique_ptr<sim::Observer> watch_initialisation(Evidence& evidence, bool is_in_order);
// Throws sim::Fault. For a debug build, whose code is in the order of its source.
std::unique_ptr<sim::Observer> watch_barriers();
// Gives each clue that has a victim a pixel which that thread wrote. For blocks in order.
std::unique_ptr<sim::Observer> watch_victims(Evidence& evidence);

}  // namespace ks
