#include "app/io/file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <format>
#include <memory>
#include <random>
#include <system_error>

namespace ks {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void throw_errno() {
  throw std::system_error(errno, std::generic_category());
}

void write_and_close(const Path& path, const char* mode, const Writer& write) {
  File file(std::fopen(path.c_str(), mode), std::fclose);
  if (!file) throw_errno();
  write(file.get());
  if (std::fclose(file.release()) != 0) throw_errno();
}

// Writes a file beside `path` and hands its name to `publish`. Nothing is left under that name.
void through_temporary(const Path& path, const Writer& write,
                       const std::function<void(const Path&)>& publish) {
  const Path temporary =
      path.parent_path() / std::format(".kernelscope-{:08x}", std::random_device{}());
  const auto remove = [](const Path* leftover) { unlink(leftover->c_str()); };
  const std::unique_ptr<const Path, decltype(remove)> remover(&temporary);
  write_and_close(temporary, "w+x", write);
  publish(temporary);
}

void naming_failures(const Path& path, const std::function<void()>& write) {
  try {
    write();
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        std::format("cannot write {}: {}", path.string(), error.code().message()));
  }
}

}  // namespace

MappedFile::MappedFile(const Path& path) {
  if (fs::exists(path) && !fs::is_regular_file(path))
    throw std::runtime_error("it is not a regular file");
  const File file(std::fopen(path.c_str(), "r"), std::fclose);
  if (!file) throw_errno();
  size_ = fs::file_size(path);
  if (size_ == 0) throw std::runtime_error("the file is empty");
  data_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (data_ == MAP_FAILED) throw_errno();
}

MappedFile::~MappedFile() {
  munmap(data_, size_);
}

void replace_file(const Path& path, const Writer& write) {
  naming_failures(path, [&] {
    // A pipe or a device is written to, not replaced; a link keeps pointing where it did.
    if (fs::is_other(path)) {
      write_and_close(path, "w", write);
      return;
    }
    const Path target = fs::weakly_canonical(path);
    through_temporary(target, write, [&](const Path& temporary) { fs::rename(temporary, target); });
  });
}

Path write_new_file(const Path& stem, std::string_view extension, const Writer& write) {
  Path path;
  naming_failures(stem.string() + std::string(extension), [&] {
    through_temporary(stem, write, [&](const Path& temporary) {
      // Creating the name exclusively claims it, even against another process.
      for (int number = 1;; ++number) {
        path = std::format("{}-{}{}", stem.string(), number, extension);
        if (File(std::fopen(path.c_str(), "wx"), std::fclose)) break;
        if (errno != EEXIST) throw_errno();
      }
      fs::rename(temporary, path);
    });
  });
  return path;
}

void write_all(std::FILE* file, std::span<const std::byte> bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file) != bytes.size()) throw_errno();
}

}  // namespace ks
