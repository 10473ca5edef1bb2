#pragma once

#include <deque>

#include "app/kernels/kernel_shelf.hpp"
#include "app/session/measurer.hpp"

namespace ks {

// Compiles users' files as they are saved, in the background, and turns to each new version.
class KernelLoop {
 public:
  KernelLoop(Kernels& kernels, const Scene& scene, KernelShelf& shelf, Measurer& measurer,
             Messenger& messenger, AskFor ask_for);

  void collect();
  [[nodiscard]] bool is_compiling() const { return compiler_.is_busy() || !waiting_.empty(); }
  [[nodiscard]] bool is_sanitizing() const { return sanitizer_.is_busy(); }

  void add(const std::string& path) { waiting_.push_back(path); }
  void apply(const edit::NewKernel& kernel);
  void apply(edit::SaveGuess guess);
  void apply(const edit::RemoveKernel& kernel);
  void apply(edit::AcceptVersion);
  void apply(const edit::ChooseVariant& choice);
  void apply(edit::ToggleSanitizer);

 private:
  void take(Attempt attempt);
  void turn_to(const KernelFile& file);
  [[nodiscard]] bool has_failed(const Variant& version) const;
  [[nodiscard]] bool has_finding(const Variant& version) const;

  Kernels& kernels_;
  const Scene& scene_;
  KernelShelf& shelf_;
  Measurer& measurer_;
  Messenger& messenger_;
  AskFor ask_for_;
  std::deque<std::string> waiting_;
  std::string compiling_;  // emptied if the file is removed meanwhile
  Worker compiler_;
  Worker sanitizer_;
};

}  // namespace ks
