#include "app/formats/stored_array.hpp"

#include <algorithm>
#include <vector>

namespace ks {
namespace {

// Visits `count` records of a file, which it reads about a megabyte at a time.
template <class Visit>
void for_each_record(const InputFile& file, u64 offset, u64 record_bytes, u64 count, Visit visit) {
  const u64 at_once = std::clamp<u64>((1 << 20) / record_bytes, 1, count);
  std::vector<u8> records(at_once * record_bytes);
  for (u64 first = 0; first < count; first += at_once) {
    const u64 these = std::min(at_once, count - first);
    file.read(offset + first * record_bytes, std::span(records).first(these * record_bytes));
    for (u64 i = 0; i < these; ++i) visit(first + i, &records[i * record_bytes]);
  }
}

}  // namespace

Decoded StoredArray::read(const InputFile& file, int page) const {
  file.require(offset, page_bytes() * (page + 1));
  Decoded decoded{Image(layout)};
  for_each_record(file, offset + page_bytes() * page, row_bytes(), layout.height,
                  [&](u64 y, const u8* row) {
                    decode_samples(row, encoding.bytes, encoding, layout.width * layout.channels,
                                   decoded, 0, static_cast<int>(y));
                  });
  return decoded;
}

}  // namespace ks
