#pragma once

#include "gpu/filters/trace/trace.hpp"

// The survey is written once, for a team: one core on the host, or a block of threads on a device.
// All its members make each of these calls, and see what the call wrote once it has returned.
//
//   each(count, work)                work(i) for i from 0 to count - 1, in any order
//   each(columns, rows, work)        work(column, row) likewise
//   summarise(columns, rows, value)  the Summary of value(column, row)
//   summarise_rows(…, value, use)    use(row, Summary) for each row by itself
//
// A value is from 0 to 65535, or `nothing`.
// Within such work, Team::count(counter) and Team::raise(most, value) are atomic.
namespace ks::trace {

constexpr int nothing = -1;

struct Summary {
  u32 count;
  int least;
  int most;
  unsigned long long sum;  // the type that atomicAdd takes

  [[nodiscard]] KS_HOST_DEVICE int mean() const {
    return count == 0 ? 0 : static_cast<int>(sum / count);
  }
};

}  // namespace ks::trace
