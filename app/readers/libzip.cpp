#include <zip.h>

#include <algorithm>
#include <utility>

#include "app/readers/readers.hpp"

namespace ks::readers {
namespace {

using Archive = std::shared_ptr<zip_t>;

[[noreturn]] void throw_zip_error(zip_error_t* error) {
  throw std::runtime_error(
      std::string("the archive is damaged, cut short or of an unknown kind (") +
      zip_error_strerror(error) + ")");
}

Archive open_archive(const Path& path) {
  int code = 0;
  if (zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY, &code)) return {archive, zip_discard};
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> owner(&error, zip_error_fini);
  throw_zip_error(&error);
}

class ZipEntry final : public ByteStream {
 public:
  ZipEntry(Archive archive, std::string name)
      : archive_(std::move(archive)), name_(std::move(name)) {}

  std::size_t read_some(u64 offset, std::span<u8> to) override {
    if (!entry_ || offset < position_) start();
    std::vector<u8> passed(std::min<u64>(offset - position_, 1 << 20));
    while (position_ < offset) {
      if (read_next(std::span(passed).first(std::min(offset - position_, passed.size()))) == 0)
        return 0;
    }
    return read_next(to);
  }

 private:
  void start() {
    entry_.reset(zip_fopen(archive_.get(), name_.c_str(), 0));
    if (!entry_) throw_zip_error(zip_get_error(archive_.get()));
    position_ = 0;
  }

  std::size_t read_next(std::span<u8> to) {
    const zip_int64_t count = zip_fread(entry_.get(), to.data(), to.size());
    if (count < 0) throw_zip_error(zip_file_get_error(entry_.get()));
    position_ += static_cast<u64>(count);
    return static_cast<std::size_t>(count);
  }

  Archive archive_;
  std::string name_;
  std::unique_ptr<zip_file_t, decltype(&zip_fclose)> entry_{nullptr, zip_fclose};
  u64 position_ = 0;
};

}  // namespace

void visit_zip(const Path& path, const VisitZipEntry& visit) {
  const Archive archive = open_archive(path);
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    zip_stat_t status;
    if (zip_stat_index(archive.get(), static_cast<u64>(i), 0, &status) != 0)
      throw_zip_error(zip_get_error(archive.get()));
    ZipEntry entry(archive, status.name);
    visit(status.name, status.size, entry);
  }
}

std::unique_ptr<ByteStream> open_zip_entry(const Path& path, const std::string& name) {
  return std::make_unique<ZipEntry>(open_archive(path), name);
}

}  // namespace ks::readers
