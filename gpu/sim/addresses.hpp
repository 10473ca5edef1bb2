#pragma once

#include "gpu/core/sample_type.hpp"

// Every buffer, variable and frame lies alone in the middle of a terabyte of addresses, and every
// shared array in the middle of 16 MB. So an address that has left its array still tells which
// array it came from, and cannot land in a neighbour.
namespace ks::sim {

constexpr int zone_bits = 40;
constexpr int shared_zone_bits = 24;

constexpr u32 shared_zone = 1;  // its low 32 bits are the addresses of the shared state space
constexpr u32 parameter_zone = 2;
constexpr u32 function_zone = 3;
constexpr u32 first_buffer_zone = 16;
constexpr u32 first_variable_zone = 1 << 20;
constexpr u32 first_frame_zone = 1 << 21;

constexpr u32 most_shared_arrays = 254;
constexpr u32 most_routines = 4096;
constexpr u32 deepest_call = 256;

constexpr u32 zone_of(u64 address) {
  return static_cast<u32>(address >> zone_bits);
}

constexpr u64 middle_of(u32 zone) {
  return (u64{zone} << zone_bits) + (u64{1} << (zone_bits - 1));
}

constexpr u64 shared_window = u64{shared_zone} << zone_bits;

constexpr u32 shared_address(u32 array) {
  return ((array + 1) << shared_zone_bits) + (1 << (shared_zone_bits - 1));
}

// Beyond any array for an address that is in none.
constexpr u64 shared_array_at(u64 address) {
  return ((address - shared_window) >> shared_zone_bits) - 1;
}

constexpr u32 frame_zone(u32 depth, u32 routine) {
  return first_frame_zone + depth * most_routines + routine;
}

}  // namespace ks::sim
