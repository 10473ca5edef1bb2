#pragma once

#include <string>
#include <string_view>

#include "gpu/measure/run.hpp"

namespace ks {

enum class Outcome : u8 { matches, differs, refused, failed };

struct Verdict {
  Outcome outcome = Outcome::matches;
  std::string reason;     // for every outcome but `matches`
  u64 wrong_outputs = 0;  // pixels, columns or values
};

std::string_view name_of(Outcome outcome);

// Samples match when they are ==, both NaN, or within the filter's stated tolerance.
Verdict compare(const Task& task, const Image& reference, const Image& output);

// Runs into an output in which every sample is wrong, so that none can pass unwritten.
Verdict check_run(Run& run, const Image& reference, Progress& progress);

// Refused or failed, as the exception says.
Verdict verdict_for(const std::exception& error);

}  // namespace ks
