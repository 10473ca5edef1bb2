#pragma once

#include <tiffio.h>

#include <memory>
#include <string>

#include "app/io/file.hpp"

namespace ks {

// An open TIFF whose errors become exceptions rather than lines on standard error.
class TiffFile {
 public:
  explicit TiffFile(Bytes bytes);
  TiffFile(std::FILE* destination, bool is_big);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }
  // Throws if `succeeded` is false or libtiff has reported an error.
  void require(bool succeeded) const;

  template <class Value>
  [[nodiscard]] Value field(u32 tag, Value absent = {}) const {
    Value value = absent;
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }

 private:
  void open(const char* mode);

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> memory_stream_{nullptr, std::fclose};
  std::FILE* stream_;
  std::string first_error_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace ks
