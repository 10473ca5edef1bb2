#pragma once

#include <string>
#include <string_view>

#include "gpu/measure/difference.hpp"
#include "gpu/measure/run.hpp"

namespace ks {

enum class Outcome : u8 { matches, differs, refused, failed, unchecked };

struct Verdict {
  Outcome outcome = Outcome::matches;
  std::string reason;  // for every outcome but `matches` and `unchecked`

  // Where it differs.
  u64 wrong_outputs = 0;  // pixels, columns or values
  double largest_error = 0;
  Place first;
  bool changes_between_runs = false;

  // Marks it as having given another output in another run, which is how a data race shows.
  void note_change();
};

std::string_view name_of(Outcome outcome);

Verdict compare(const Task& task, const Image& reference, const Image& output);
bool are_identical(const Image& a, const Image& b);

struct Check {
  Verdict verdict;
  double microseconds = 0;  // of the last run
};

// A run this slow needs no warming up, and is not repeated lightly.
constexpr double slow_run_microseconds = 200'000;

// Runs into an output in which every sample is wrong, so that none can pass unwritten. A slow
// variant runs twice at most.
Check check_runs(Run& run, const Image& reference, int runs, Progress& progress);

// Refused or failed, as the exception says.
Verdict verdict_for(const std::exception& error);

}  // namespace ks
