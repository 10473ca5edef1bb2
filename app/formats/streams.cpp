#include "app/formats/streams.hpp"

#include <unistd.h>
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

class GzipStream final : public ByteStream {
 public:
  GzipStream(const Path& path, u64 start) {
    const InputFile file(path);
    file.require(start, 2);
    lseek(fileno(file.stream()), static_cast<off_t>(start), SEEK_SET);
    gzip_.reset(gzdopen(dup(fileno(file.stream())), "r"));
    require(gzip_ && gzbuffer(gzip_.get(), 1 << 17) == 0 && gzdirect(gzip_.get()) == 0);
  }

  std::size_t read_some(u64 offset, std::span<u8> to) override {
    require(gzseek(gzip_.get(), static_cast<z_off_t>(offset), SEEK_SET) >= 0);
    const std::size_t count = gzfread(to.data(), 1, to.size(), gzip_.get());
    int error = Z_OK;
    gzerror(gzip_.get(), &error);
    if (error == Z_BUF_ERROR && count < to.size()) throw_cut_short();
    require(error == Z_OK || error == Z_BUF_ERROR);
    return count;
  }

 private:
  static void require(bool is_sound) {
    if (!is_sound) throw std::runtime_error("its gzip data is damaged");
  }

  std::unique_ptr<gzFile_s, int (*)(gzFile)> gzip_{nullptr, gzclose};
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
  return std::make_unique<GzipStream>(path, start);
}

bool is_gzip(const InputFile& file) {
  return as_text(file.start(2)) == "\x1f\x8b";
}

std::unique_ptr<ByteStream> memory_stream(std::shared_ptr<const std::vector<u8>> bytes) {
  return std::make_unique<MemoryStream>(std::move(bytes));
}

std::unique_ptr<Samples> samples_in(std::unique_ptr<ByteStream> stream, u64 offset,
                                    const Array& array) {
  return std::make_unique<StreamSamples>(std::move(stream), offset, array);
}

}  // namespace ks
