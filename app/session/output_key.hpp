#pragma once

#include "ui/model/live.hpp"

namespace ks {

// A result's output as the key of what is computed from it. All runs of a request are the same key,
// unless the variant's output may vary.
struct OutputKey {
  explicit OutputKey(const Result& result) : request(result.request()), image(result.output) {}
  bool operator==(const OutputKey& other) const {
    return request == other.request && (image == other.image || !request.variant->may_vary());
  }

  Request request;
  SharedImage image;
};

}  // namespace ks
