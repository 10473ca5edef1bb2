#include "app/formats/stored_array.hpp"

#include <array>
#include <mutex>
#include <utility>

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

// Each page is spread over the whole file, so one pass gathers a batch of neighbouring pages. Two
// batches are kept, since threads that read ahead straddle their border.
class FortranPages {
 public:
  FortranPages(const StoredArray& array, int pages)
      : array_(array),
        pages_(pages),
        batch_pages_(
            static_cast<int>(std::clamp<u64>(batch_bytes / array.page_bytes(), 1, pages))) {}

  Decoded read(const InputFile& file, int page) {
    const int first = page - page % batch_pages_;
    const SharedBatch batch =
        batch_pages_ == 1 ? gather(file, first) : kept_or_gathered(file, first);
    Decoded columns{Image({array_.layout.type, array_.layout.height, array_.layout.width})};
    const u64 step = u64{1} * batch_pages_ * array_.encoding.bytes;
    const u8* from = &batch->samples[u64{1} * (page - first) * array_.encoding.bytes];
    for (int x = 0; x < array_.layout.width; ++x) {
      decode_samples(from + step * array_.layout.height * x, step, array_.encoding,
                     array_.layout.height, columns, 0, x);
    }
    return {upright(std::move(columns.image), orientation_of(true, false, false)), columns.note};
  }

 private:
  static constexpr u64 batch_bytes = 64 << 20;

  struct Batch {
    int first_page;
    std::vector<u8> samples;
  };
  using SharedBatch = std::shared_ptr<const Batch>;

  SharedBatch kept_or_gathered(const InputFile& file, int first) {
    const std::scoped_lock lock(mutex_);
    for (const SharedBatch& batch : kept_) {
      if (batch && batch->first_page == first) return batch;
    }
    kept_[1] = std::exchange(kept_[0], nullptr);
    return kept_[0] = gather(file, first);
  }

  [[nodiscard]] SharedBatch gather(const InputFile& file, int first) const {
    const auto sample_bytes = static_cast<u64>(array_.encoding.bytes);
    const u64 run_bytes = sample_bytes * std::min(batch_pages_, pages_ - first);
    require_host_memory(array_.page_bytes() * batch_pages_);
    Batch batch{first, std::vector<u8>(array_.page_bytes() * batch_pages_)};
    for_each_record(file, array_.offset, sample_bytes * pages_, array_.page_bytes() / sample_bytes,
                    [&](u64 pixel, const u8* of_all_pages) {
                      std::memcpy(&batch.samples[pixel * sample_bytes * batch_pages_],
                                  of_all_pages + sample_bytes * first, run_bytes);
                    });
    return std::make_shared<const Batch>(std::move(batch));
  }

  StoredArray array_;
  int pages_;
  int batch_pages_;
  std::mutex mutex_;
  std::array<SharedBatch, 2> kept_;
};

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

std::function<Decoded(const InputFile&, int page)> fortran_order_reader(const StoredArray& array,
                                                                        int pages) {
  return std::bind_front(&FortranPages::read, std::make_shared<FortranPages>(array, pages));
}

}  // namespace ks
