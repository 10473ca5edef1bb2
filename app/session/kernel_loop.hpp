#pragma once

#include <deque>

#include "app/kernels/kernel_shelf.hpp"
#include "app/session/worker.hpp"
#include "ui/model/edits.hpp"

namespace ks {

// Compiles users' files as they are saved, in the background, and keeps that part of the scene.
class KernelLoop {
 public:
  struct Listener {
    std::function<void(const KernelFile&)> on_new_version;
    std::function<void(std::string text, bool is_error)> notify;
  };

  KernelLoop(Scene& scene, KernelShelf& shelf, Listener listener);

  void collect();
  [[nodiscard]] bool is_compiling() const { return compiler_.is_busy() || !waiting_.empty(); }
  [[nodiscard]] bool is_sanitizing() const { return sanitizer_.is_busy(); }

  void add(const std::string& path) { waiting_.push_back(path); }
  void remove(const std::string& path);
  void choose(const Variant* tuned);
  void toggle_sanitizer();

 private:
  void take(Attempt attempt);
  [[nodiscard]] bool has_failed(const Variant& version) const;

  Scene& scene_;
  KernelShelf& shelf_;
  Listener listener_;
  std::deque<std::string> waiting_;
  std::string compiling_;  // emptied if the file is removed meanwhile
  Worker compiler_;
  Worker sanitizer_;
};

}  // namespace ks
