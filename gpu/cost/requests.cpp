#include "gpu/cost/requests.hpp"

#include "gpu/core/plane.hpp"

namespace ks::cost {
namespace {

constexpr u32 bank_bytes = 4;

bool are_paired(const sim::Access& access, int distance) {
  bool same = true;
  sim::for_each_lane(access.lanes, [&](int lane) {
    const int other = lane ^ distance;
    same &= (access.lanes >> other & 1) == 0 || access.offsets[lane] == access.offsets[other];
  });
  return same;
}

// Lanes that read or write one word share a pass, but atomics on it take one each.
u32 passes_among(const sim::Access& access, sim::LaneMask lanes) {
  const bool takes_turns = access.step.op.action == sim::Action::atomic;
  std::array<u8, sim::lane_count> in_bank{};
  Distinct words;
  u32 passes = 0;
  sim::for_each_lane(lanes, [&](int lane) {
    const u32 word = access.offsets[lane] / bank_bytes;
    if (takes_turns || words.add(word) == 1)
      passes = std::max<u32>(passes, ++in_bank[word % sim::lane_count]);
  });
  return passes;
}

}  // namespace

Distinct sectors_of(const sim::Access& access) {
  Distinct sectors;
  if (access.is_dense) {
    const u32 last = (access.offsets.back() + access.bytes() - 1) / sector_bytes;
    for (u32 sector = access.offsets[0] / sector_bytes; sector <= last; ++sector)
      sectors.add(sector);
    return sectors;
  }
  u32 before = ~0U;
  sim::for_each_lane(access.lanes, [&](int lane) {
    const u32 sector = access.offsets[lane] / sector_bytes;
    if (sector != before) sectors.add(before = sector);
  });
  return sectors;
}

u32 wanted_bytes(const sim::Access& access) {
  u32 changes = 1;
  for (int lane = 1; lane < sim::lane_count; ++lane)
    changes += static_cast<u32>(access.offsets[lane] != access.offsets[lane - 1]);
  return std::min<u32>(changes, std::popcount(access.lanes)) * access.bytes();
}

Passes passes_of(const sim::Access& access) {
  const u32 words = ceil_div(access.bytes(), bank_bytes);
  if (access.is_dense) return {words, words};
  // Wide accesses go half or a quarter of a warp at a time, or twice that if lanes pair up.
  u32 together = sim::lane_count / words;
  if (words > 1 && !access.step.op.writes() && (are_paired(access, 1) || are_paired(access, 2)))
    together *= 2;
  Passes passes;
  for (u32 first = 0; first < sim::lane_count; first += together) {
    const sim::LaneMask lanes = access.lanes & (sim::every_lane >> (32 - together) << first);
    passes.taken += passes_among(access, lanes);
    passes.least += static_cast<u32>(lanes != 0);
  }
  return passes;
}

LocalPieces local_pieces_of(const sim::Access& access) {
  constexpr u32 lanes_in_sector = sector_bytes / bank_bytes;
  Distinct lines;
  Distinct sectors;
  sim::for_each_lane(access.lanes, [&](int lane) {
    const u32 word = (access.offsets[lane] - lane * access.region.lane_stride) / bank_bytes;
    lines.add(word);
    sectors.add(word * (line_bytes / sector_bytes) + lane / lanes_in_sector);
  });
  const u32 words = ceil_div(access.bytes(), bank_bytes);
  return {lines.size() * words, sectors.size() * words};
}

}  // namespace ks::cost
