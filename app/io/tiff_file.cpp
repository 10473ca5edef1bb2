#include "app/io/tiff_file.hpp"

#include <array>
#include <cerrno>
#include <system_error>

namespace ks {
namespace {

std::FILE* stream_of(thandle_t handle) {
  return static_cast<std::FILE*>(handle);
}

tmsize_t read(thandle_t handle, void* to, tmsize_t size) {
  return static_cast<tmsize_t>(
      std::fread(to, 1, static_cast<std::size_t>(size), stream_of(handle)));
}

tmsize_t write(thandle_t handle, void* from, tmsize_t size) {
  return static_cast<tmsize_t>(
      std::fwrite(from, 1, static_cast<std::size_t>(size), stream_of(handle)));
}

toff_t seek(thandle_t handle, toff_t offset, int origin) {
  if (fseeko(stream_of(handle), static_cast<off_t>(offset), origin) != 0)
    return static_cast<toff_t>(-1);
  return static_cast<toff_t>(ftello(stream_of(handle)));
}

toff_t size(thandle_t handle) {
  const toff_t position = seek(handle, 0, SEEK_CUR);
  const toff_t end = seek(handle, 0, SEEK_END);
  seek(handle, position, SEEK_SET);
  return end;
}

int keep_first(TIFF* /*tiff*/, void* first_error, const char* /*module*/, const char* format,
               va_list arguments) {
  std::array<char, 256> message{};
  std::vsnprintf(message.data(), message.size(), format, arguments);
  if (auto& kept = *static_cast<std::string*>(first_error); kept.empty()) kept = message.data();
  return 1;
}

}  // namespace

TiffFile::TiffFile(Bytes bytes)
    : memory_stream_(fmemopen(const_cast<u8*>(bytes.data()), bytes.size(), "r"), std::fclose),
      stream_(memory_stream_.get()) {
  open("rm");
}

TiffFile::TiffFile(std::FILE* destination, bool is_big) : stream_(destination) {
  open(is_big ? "w8" : "w");
}

void TiffFile::open(const char* mode) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_first, &first_error_);
  TIFFOpenOptionsSetWarningHandlerExtR(
      options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
  tiff_.reset(TIFFClientOpenExt(
      "TIFF", mode, stream_, read, write, seek, [](thandle_t) { return 0; }, size, nullptr, nullptr,
      options.get()));
  // libtiff also reports tags that it then passes over, which do no harm.
  if (tiff_) first_error_.clear();
  require(tiff_ != nullptr);
}

void TiffFile::require(bool succeeded) const {
  if (succeeded && first_error_.empty()) return;
  if (!memory_stream_) throw std::system_error(errno, std::generic_category());
  throw std::runtime_error("the TIFF is damaged or of an unknown kind (" + first_error_ + ")");
}

}  // namespace ks
