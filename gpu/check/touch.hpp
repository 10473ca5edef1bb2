#pragma once

#include <algorithm>

#include "gpu/sim/kernel.hpp"

namespace ks {

// The ways of touching memory that differ in what they can race with. Those that write come first.
enum class Touch : u8 {
  write,
  volatile_write,
  signal,  // a volatile write by a thread that has passed a fence
  atomic,
  block_atomic,
  read,
  fresh_read,  // volatile, or a hint
  poll,        // an atomic read, or a volatile one in a loop that waits
  block_poll,
};

constexpr std::size_t touch_count = 9;

constexpr bool is_write(Touch touch) {
  return touch < Touch::read;
}

constexpr bool is_store(Touch touch) {
  return touch < Touch::atomic;
}

inline Touch touch_of(const sim::Op& op, bool has_passed_fence) {
  const bool is_for_block = op.scope == sim::Scope::block;
  if (op.strength == sim::Strength::atomic) {
    if (op.writes()) return is_for_block ? Touch::block_atomic : Touch::atomic;
    return is_for_block ? Touch::block_poll : Touch::poll;
  }
  const bool is_plain = op.strength == sim::Strength::plain;
  if (op.writes())
    return is_plain ? Touch::write : has_passed_fence ? Touch::signal : Touch::volatile_write;
  if (op.purpose == sim::Purpose::wait) return Touch::poll;
  return is_plain && op.purpose != sim::Purpose::hint ? Touch::read : Touch::fresh_read;
}

// When two touches of one byte are a race, if nothing orders them.
enum class Conflict : u8 { never, across_blocks, always };

constexpr Conflict conflict_of(Touch one, Touch other) {
  const auto [a, b] = std::minmax({one, other});
  if (!is_write(a)) return Conflict::never;
  if (a == Touch::write || b == Touch::read || is_store(b)) return Conflict::always;
  if (a == Touch::volatile_write && b < Touch::poll) return Conflict::always;
  if (a == Touch::signal && b == Touch::fresh_read) return Conflict::always;
  return a == Touch::block_atomic || b == Touch::block_atomic || b == Touch::block_poll
             ? Conflict::across_blocks
             : Conflict::never;
}

}  // namespace ks
