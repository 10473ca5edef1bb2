#pragma once

#include <string>
#include <thread>

#include "gpu/core/progress.hpp"

namespace ks {

// While this lives, Ctrl-C cancels its progress, and a terminal shows how far slow work has come.
class TerminalProgress {
 public:
  explicit TerminalProgress(std::string label);
  ~TerminalProgress();
  TerminalProgress(const TerminalProgress&) = delete;
  TerminalProgress& operator=(const TerminalProgress&) = delete;

  // For the work of the current part.
  [[nodiscard]] Progress& progress() { return progress_; }
  void enter_part(int part, int parts);

 private:
  void show_until(const std::stop_token& stop) const;

  std::string label_;
  Progress progress_;
  std::atomic<int> part_ = 0;
  std::atomic<int> parts_ = 1;
  std::jthread display_;
};

}  // namespace ks
