#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

// Running real programs in a folder of their own.
namespace ks::test {

using Path = std::filesystem::path;
using Arguments = std::vector<std::string>;

// A temporary folder that goes with this object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] std::string operator/(const std::string& name) const { return path_ / name; }
  // NOLINTNEXTLINE(modernize-use-nodiscard): the path that it returns is a convenience
  std::string write(const std::string& name, const std::string& bytes) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  Path path_;
};

// Makes a folder the current one while it lives.
class CurrentFolder {
 public:
  explicit CurrentFolder(const Path& folder) { std::filesystem::current_path(folder); }
  ~CurrentFolder() {
    std::error_code gone;
    std::filesystem::current_path(before_, gone);
  }
  CurrentFolder(const CurrentFolder&) = delete;
  CurrentFolder& operator=(const CurrentFolder&) = delete;

 private:
  Path before_ = std::filesystem::current_path();
};

struct Finished {
  int status = 0;  // 128 + the signal, if one ended it
  std::string out;
  std::string err;
};

class Process {
 public:
  // `environment` holds NAME=VALUE to add.
  Process(const Arguments& command, const Path& folder, const Arguments& environment = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  [[nodiscard]] pid_t id() const { return id_; }
  [[nodiscard]] std::string out() const { return streams_.read("out"); }
  [[nodiscard]] std::string err() const { return streams_.read("err"); }
  Finished wait();

 private:
  Scratch streams_;
  pid_t id_ = 0;
};

// The program that was built beside the tests.
std::string kernelscope_path();
Finished kernelscope(Arguments arguments, const Scratch& folder, const Arguments& environment = {});

// Polls for up to a minute.
bool eventually(const std::function<bool()>& condition);

}  // namespace ks::test
