#include "app/commands/terminal.hpp"

#include <unistd.h>

#include <condition_variable>
#include <csignal>
#include <format>
#include <iostream>

namespace ks {
namespace {

std::atomic<Progress*> interruptible = nullptr;

void on_interrupt(int signal) {
  if (Progress* progress = interruptible) progress->cancel();
  std::signal(signal, SIG_DFL);  // a second Ctrl-C does not wait
}

}  // namespace

TerminalProgress::TerminalProgress(std::string label) : label_(std::move(label)) {
  interruptible = &progress_;
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, on_interrupt);
  if (isatty(STDERR_FILENO) != 0)
    display_ = std::jthread([this](const std::stop_token& stop) { show_until(stop); });
}

TerminalProgress::~TerminalProgress() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, SIG_DFL);
  interruptible = nullptr;
}

void TerminalProgress::enter_part(int part, int parts) {
  progress_.report(0);
  part_ = part;
  parts_ = parts;
}

void TerminalProgress::show_until(const std::stop_token& stop) const {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any alarm;
  bool has_shown = false;
  while (!alarm.wait_for(lock, stop, std::chrono::milliseconds(250),
                         [&] { return stop.stop_requested(); })) {
    std::cerr << std::format("\r{} {:3.0f}%", label_,
                             100 * (part_ + progress_.fraction()) / parts_);
    has_shown = true;
  }
  if (has_shown) std::cerr << "\r\033[K";
}

}  // namespace ks
