#include "app/formats/streams.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <utility>

namespace ks {
namespace {

class PlainStream final : public ByteStream {
 public:
  explicit PlainStream(const Path& path) : file_(path) {}

  std::size_t read_some(u64 offset, std::span<u8> to) override {
    const u64 count = std::min(to.size(), file_.size() - std::min(offset, file_.size()));
    file_.read(offset, to.first(count));
    return count;
  }

 private:
  InputFile file_;
};

// zlib's gzread does not take its own format, which MetaImage has.
class InflatedStream final : public ByteStream {
 public:
  InflatedStream(const Path& path, u64 start) : file_(path), start_(start), next_(start) {
    constexpr int with_either_header = MAX_WBITS + 32;
    file_.require(start, 2);
    if (inflateInit2(&zlib_, with_either_header) != Z_OK) throw std::bad_alloc();
  }
  InflatedStream(const InflatedStream&) = delete;
  InflatedStream& operator=(const InflatedStream&) = delete;
  ~InflatedStream() override { inflateEnd(&zlib_); }

  std::size_t read_some(u64 offset, std::span<u8> to) override {
    if (offset < position_) {
      restart_at(start_);
      position_ = 0;
    }
    for (std::vector<u8> passed; position_ < offset && !has_ended_;) {
      passed.resize(std::min(offset - position_, piece_bytes));
      inflate_some(passed);
    }
    std::size_t count = 0;
    while (count < to.size() && !has_ended_) count += inflate_some(to.subspan(count));
    return count;
  }

 private:
  static constexpr u64 piece_bytes = 1 << 17;

  void restart_at(u64 offset) {
    inflateReset(&zlib_);
    zlib_.avail_in = 0;
    next_ = offset;
    has_ended_ = false;
  }

  std::size_t inflate_some(std::span<u8> to) {
    if (zlib_.avail_in == 0) {
      piece_ = file_.part(next_, std::min(file_.size() - next_, piece_bytes));
      next_ += piece_.size();
      zlib_.next_in = piece_.data();
      zlib_.avail_in = piece_.size();
    }
    zlib_.next_out = to.data();
    zlib_.avail_out = std::min<u64>(to.size(), 1 << 30);
    const int status = inflate(&zlib_, Z_NO_FLUSH);
    if (status == Z_BUF_ERROR) throw_cut_short();
    if (status != Z_OK && status != Z_STREAM_END)
      throw std::runtime_error("its compressed data is damaged");
    const auto count = static_cast<std::size_t>(zlib_.next_out - to.data());
    position_ += count;
    has_ended_ = status == Z_STREAM_END;
    // bgzip writes several streams, one after the other.
    if (const u64 end = next_ - zlib_.avail_in; has_ended_ && is_gzip(file_, end)) restart_at(end);
    return count;
  }

  InputFile file_;
  u64 start_;
  u64 next_;          // in the file, after `piece_`
  u64 position_ = 0;  // among the inflated bytes
  bool has_ended_ = false;
  std::vector<u8> piece_;
  z_stream zlib_{};
};

class MemoryStream final : public ByteStream {
 public:
  explicit MemoryStream(std::shared_ptr<const std::vector<u8>> bytes) : bytes_(std::move(bytes)) {}

  std::size_t read_some(u64 offset, std::span<u8> to) override {
    const Bytes rest = Bytes(*bytes_).subspan(std::min(offset, bytes_->size()));
    const std::size_t count = std::min(rest.size(), to.size());
    std::copy_n(rest.begin(), count, to.begin());
    return count;
  }

 private:
  std::shared_ptr<const std::vector<u8>> bytes_;
};

// Reads a box as runs of neighbouring samples, always forwards.
class StreamSamples final : public Samples {
 public:
  StreamSamples(std::unique_ptr<ByteStream> stream, u64 offset, Array array)
      : stream_(std::move(stream)), offset_(offset), array_(std::move(array)) {}

  void read(const ArrayBox& box, std::span<u8> to) override {
    struct Loop {
      u64 step;
      i64 count;
      i64 index = 0;
    };
    std::vector<Loop> loops;  // the innermost first
    auto step = static_cast<u64>(array_.encoding.bytes);
    u64 run = step;
    u64 at = offset_;
    for (std::size_t i = 0; i < array_.shape.size(); ++i) {
      const std::size_t axis = array_.is_fortran ? i : array_.shape.size() - 1 - i;
      at += step * box.start[axis];
      if (run == step) {
        run *= box.count[axis];
      } else if (box.count[axis] > 1) {
        loops.push_back({step, box.count[axis]});
      }
      step *= array_.shape[axis];
    }
    u64 end = at + run;
    for (const Loop& loop : loops) end += loop.step * (loop.count - 1);

    for (; !to.empty(); to = to.subspan(run)) {
      read_run(at, to.first(run), end);
      for (Loop& loop : loops) {
        at += loop.step;
        if (++loop.index < loop.count) break;
        at -= loop.step * std::exchange(loop.index, 0);
      }
    }
  }

  // Compressed data is compared with its checksum when a read goes past its end.
  void verify() override {
    std::array<u8, 1> beyond{};
    stream_->read_some(offset_ + array_.bytes(), beyond);
  }

 private:
  // Short runs come from a window, which spares a call for each. `end` is that of the last run.
  void read_run(u64 at, std::span<u8> to, u64 end) {
    constexpr u64 window_bytes = 1 << 20;
    if (at >= window_start_ && at < window_start_ + window_.size()) {
      const u64 count = std::min(to.size(), window_start_ + window_.size() - at);
      std::memcpy(to.data(), &window_[at - window_start_], count);
      at += count;
      to = to.subspan(count);
    }
    if (to.empty()) return;
    if (to.size() >= window_bytes / 16 || at + to.size() == end) {
      stream_->read(at, to);
      return;
    }
    window_ = stream_->part(at, std::min(window_bytes, end - at));
    window_start_ = at;
    std::memcpy(to.data(), window_.data(), to.size());
  }

  std::unique_ptr<ByteStream> stream_;
  u64 offset_;
  Array array_;
  std::vector<u8> window_;
  u64 window_start_ = 0;
};

}  // namespace

std::unique_ptr<ByteStream> plain_stream(const Path& path) {
  return std::make_unique<PlainStream>(path);
}

std::unique_ptr<ByteStream> gzip_stream(const Path& path, u64 start) {
  return std::make_unique<InflatedStream>(path, start);
}

bool is_gzip(const InputFile& file, u64 start) {
  return start + 2 <= file.size() && as_text(file.part(start, 2)) == "\x1f\x8b";
}

std::unique_ptr<ByteStream> memory_stream(std::shared_ptr<const std::vector<u8>> bytes) {
  return std::make_unique<MemoryStream>(std::move(bytes));
}

std::unique_ptr<Samples> samples_in(std::unique_ptr<ByteStream> stream, u64 offset,
                                    const Array& array) {
  return std::make_unique<StreamSamples>(std::move(stream), offset, array);
}

}  // namespace ks
