#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <span>
#include <string_view>

#include "gpu/core/sample_type.hpp"

namespace ks {

using Bytes = std::span<const u8>;
using Path = std::filesystem::path;

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// A file's bytes, read only as they are touched, so that a header can be refused at once.
class MappedFile {
 public:
  // Throws for a file that is missing, unreadable or empty.
  explicit MappedFile(const Path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  [[nodiscard]] Bytes bytes() const { return {static_cast<const u8*>(data_), size_}; }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

using Writer = std::function<void(std::FILE*)>;

// Both write a temporary file and rename it, so that a failure leaves nothing half written.
void replace_file(const Path& path, const Writer& write);
// Takes the first free name of STEM-1.EXT, STEM-2.EXT … and returns it.
Path write_new_file(const Path& stem, std::string_view extension, const Writer& write);

void write_all(std::FILE* file, std::span<const std::byte> bytes);
inline void write_all(std::FILE* file, std::string_view text) {
  write_all(file, std::as_bytes(std::span(text)));
}

}  // namespace ks
