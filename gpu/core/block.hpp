#pragma once

#include <string>
#include <vector>

#include "gpu/core/text.hpp"

namespace ks {

// Threads of a CUDA block, or pixels of a CPU tile.
using Block = Size;

constexpr int warp_size = 32;

// Which blocks a variant can run with. Each side is a multiple of its smallest.
struct BlockRule {
  enum class Kind : u8 {
    none,     // the variant has no block
    tile,     // pixels
    threads,  // a two-dimensional CUDA block
    line,  // a one-dimensional CUDA block: WxH means W·H threads, and `smallest.width` their step
  };

  Kind kind = Kind::none;
  Block preferred;
  Block smallest{1, 1};
  Block largest{1024, 1024};
  int most_threads = 1024;

  [[nodiscard]] bool allows(Block block) const;
  // What `allows` asks for, to finish the sentence "it takes …".
  [[nodiscard]] std::string describe() const;
  // The allowed shapes worth offering in a menu or a sweep: powers of two, a warp or more.
  [[nodiscard]] std::vector<Block> shapes() const;
};

constexpr BlockRule cpu_tiles(Block preferred) {
  return {BlockRule::Kind::tile, preferred, {1, 1}, {32768, 1024}};
}

constexpr BlockRule cuda_blocks(Block preferred, int most_threads = 1024) {
  return {BlockRule::Kind::threads, preferred, {1, 1}, {most_threads, most_threads}, most_threads};
}

// For kernels that shuffle or vote along the rows of their block.
constexpr BlockRule cuda_warp_rows(Block preferred, int most_threads = 1024) {
  return {BlockRule::Kind::threads,
          preferred,
          {warp_size, 1},
          {most_threads, most_threads / warp_size},
          most_threads};
}

constexpr BlockRule cuda_line(int preferred, int step = 1, int most_threads = 1024) {
  return {BlockRule::Kind::line, {preferred, 1}, {step, 1}, {most_threads, 1}, most_threads};
}

}  // namespace ks
