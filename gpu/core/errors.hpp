#pragma once

#include <stdexcept>

namespace ks {

// The call itself is wrong: an unknown name, a value out of range. Commands exit with 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A sound request that this variant or this machine cannot run, and why.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Unwinds work that nobody waits for any more. No std::exception, so that no handler of failures
// mistakes it for one.
struct Cancelled {};

}  // namespace ks
