#include "gpu/check/undefined_bits.hpp"

#include <numeric>

namespace ks {
namespace {

// What even and odd operands are filled with. Ones are also -1 and a NaN; the rest are large and
// small numbers of either sign, as integers and as floats.
constexpr std::array<std::array<u32, 2>, 7> fillings{{{0, 0},
                                                      {~0U, ~0U},
                                                      {0, ~0U},
                                                      {0x7f7f7f7f, 1},
                                                      {1, 0x7f7f7f7f},
                                                      {0xfe808081, 0x3f6b7a55},
                                                      {0x3e95a5aa, 0xfe808080}}};

}  // namespace

std::array<sim::Lanes, 4> undefined_results(const sim::Op& op, const sim::Lanes* registers,
                                            const sim::Lanes* undefined, sim::LaneMask lanes) {
  constexpr sim::Slot first_result = 6;
  std::array<sim::Lanes, first_result + 4> scratch{};
  sim::Op trial = op;
  std::iota(trial.in.begin(), trial.in.end(), 0);
  std::iota(trial.out.begin(), trial.out.end(), first_result);

  std::array<sim::Lanes, 4> first{};
  std::array<sim::Lanes, 4> changed{};
  // The last round takes each operand's filling from its neighbour, so that they can be equal.
  for (std::size_t round = 0; round <= fillings.size(); ++round) {
    for (u32 i = 0; i < op.in_count; ++i) {
      const sim::Lanes& value = registers[op.in[i]];
      const sim::Lanes& unknown = undefined[op.in[i]];
      sim::Lanes filling = registers[op.in[(i ^ 1) < op.in_count ? i ^ 1 : i]];
      if (round < fillings.size()) filling.fill(fillings[round][i % 2]);
      for (int lane = 0; lane < sim::lane_count; ++lane)
        scratch[i][lane] = (value[lane] & ~unknown[lane]) | (filling[lane] & unknown[lane]);
    }
    op.compute(trial, scratch.data(), lanes);
    for (u32 i = 0; i < op.out_count; ++i) {
      if (round == 0) first[i] = scratch[first_result + i];
      for (int lane = 0; lane < sim::lane_count; ++lane)
        changed[i][lane] |= first[i][lane] ^ scratch[first_result + i][lane];
    }
  }
  return changed;
}

u64 undefined_result(sim::Combine combine, const std::array<u64, 3>& values,
                     const std::array<u64, 3>& undefined) {
  const auto result = [&](const std::array<u32, 2>& filling) {
    const auto operand = [&](int i) {
      return (values[i] & ~undefined[i]) | (filling[i % 2] * 0x1'0000'0001U & undefined[i]);
    };
    return combine(operand(0), operand(1), operand(2));
  };
  u64 changed = 0;
  for (const auto& filling : fillings) changed |= result(filling) ^ result(fillings[0]);
  return changed;
}

}  // namespace ks
