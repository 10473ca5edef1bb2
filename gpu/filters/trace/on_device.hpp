#pragma once

#include "gpu/device/device.hpp"
#include "gpu/filters/trace/levels.hpp"

// The stages of `tuned`. A stage takes a batch of slices, and leaves its result in `scratch`.
namespace ks::trace {

// The extremes of a float slice, as sortable words that atomicMax can find, starting from 0.
struct FloatExtremes {
  u32 inverted_lowest;
  u32 highest;
};

struct Calibration {
  FloatExtremes extremes;
  FloatScale scale;
  Levels levels;
};

struct Scratch {
  Calibration* calibrations;
  Slices<u8> tones;  // blurred; the last column repeats to the end of its group
  // The slice transposed: a row for each of its columns. The memory is used three times over, for
  // the cells' levels, then the costs, then the moves.
  Slices<u8> columns;
  Plane<u32> totals;  // a row for each slice, with the totals of two columns
};

struct Batch {
  const Device* device;
  View first_slice;
  int count;
  int skip;
  Scratch scratch;
};

constexpr int path_thread_rows = 4;

// The words that one column of totals takes, with `reach` unreachable rows at either end.
KS_HOST_DEVICE constexpr int total_words(int height) {
  return round_up(height, path_thread_rows) + 2 * reach;
}

void find_levels(const Batch& batch);
void find_tones(const Batch& batch);
void find_costs(const Batch& batch, bool avoids_glass);
// Takes the paths through `count` more columns.
void extend_paths(const Batch& batch, int threads, int smoothness, int first_column, int count);
void finish_paths(const Batch& batch, Plane<i32> rows);

}  // namespace ks::trace
