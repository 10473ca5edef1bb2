#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <chrono>
#include <string>
#include <vector>

namespace ks {

class Descriptor {
 public:
  // Throws for the -1 of a call that failed.
  explicit Descriptor(int number);
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

// One end of what joins the program to its child.
struct Link {
  Descriptor socket;
  Descriptor memory;
};

// Where the child finds its end.
constexpr int child_socket = 3;
constexpr int child_memory = 4;

// A program started by exec, in a process group of its own: Ctrl-C does not reach it, and whatever
// it starts ends with it.
class ChildProcess {
 public:
  // What it prints goes to `output`. Throws std::system_error if it cannot be started.
  ChildProcess(const std::vector<std::string>& command, int output);
  ~ChildProcess() { end({}); }
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;

  [[nodiscard]] const Link& link() const { return link_; }
  [[nodiscard]] pid_t id() const { return id_; }

  // Hangs up, kills it unless it ends in time, and says how it ended: "exit status 3".
  std::string end(std::chrono::milliseconds patience);

 private:
  ChildProcess(const std::vector<std::string>& command, int output, std::array<int, 2> sockets);

  Link link_;
  pid_t id_ = 0;
};

}  // namespace ks
