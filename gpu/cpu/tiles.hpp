#pragma once

#include <functional>
#include <string>

#include "gpu/core/block.hpp"
#include "gpu/core/progress.hpp"

namespace ks {

// Columns left … right - 1 of rows top … bottom - 1.
struct Tile {
  int left, top, right, bottom;

  [[nodiscard]] int width() const { return right - left; }
  [[nodiscard]] int height() const { return bottom - top; }
};

// Covers the area with tiles, on all cores, and reports progress after each.
void for_each_tile(Size area, Block tile, Progress& progress,
                   const std::function<void(const Tile&)>& work);

int cpu_threads();

// "AMD EPYC, 2 threads, AVX2"
std::string cpu_description();

}  // namespace ks
