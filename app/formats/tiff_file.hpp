#pragma once

#include <tiffio.h>

#include <memory>
#include <string>

#include "app/formats/file.hpp"

namespace ks {

// An open TIFF whose errors become exceptions rather than lines on standard error.
class TiffFile {
 public:
  // At the page whose directory starts at `offset`, or else at the first.
  explicit TiffFile(const InputFile& file, u64 offset = 0);
  TiffFile(std::FILE* destination, bool is_big);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }
  // Throws if `succeeded` is false or libtiff has reported an error.
  void require(bool succeeded) const;
  // False after the last.
  bool next_page();

  template <class Value>
  [[nodiscard]] Value field(u32 tag, Value absent = {}) const {
    Value value = absent;
    TIFFGetFieldDefaulted(get(), tag, &value);
    return value;
  }

  // What libtiff's callbacks see.
  struct Stream {
    std::FILE* file = nullptr;
    bool is_input = false;
    bool has_ended_early = false;
    std::string first_error;
  };

 private:
  void open(const char* mode);
  void require_directory(bool was_read);

  Stream stream_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

}  // namespace ks
