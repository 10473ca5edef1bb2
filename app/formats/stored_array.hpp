#pragma once

#include "app/formats/decoding.hpp"

namespace ks {

// Pages of plain samples, one straight after the other: the body of several formats.
struct StoredArray {
  Encoding encoding;
  Layout layout;  // of a page once it is read
  u64 offset = 0;

  [[nodiscard]] u64 row_bytes() const { return layout.row_samples() * encoding.bytes; }
  [[nodiscard]] u64 page_bytes() const { return row_bytes() * layout.height; }
  [[nodiscard]] Decoded read(const InputFile& file, int page) const;
};

}  // namespace ks
