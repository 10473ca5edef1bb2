#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "gpu/core/job.hpp"
#include "gpu/cuda/card.hpp"
#include "gpu/user/compiler.hpp"

namespace ks {

// Compiles a user's kernel for each case as it comes, and launches it in this process. For one
// thread at a time, but for `launches`.
class Launcher {
 public:
  // Both must outlive it.
  Launcher(const KernelSource& source, const Declaration& declaration)
      : source_(source), declaration_(declaration) {}

  // Throws CompileError, or Refusal for what the card cannot launch.
  Launch prepare(const Job& job, const Constants& constants);

  // Of the kernel that was prepared last.
  [[nodiscard]] std::optional<int> instructions() const { return instructions_; }
  [[nodiscard]] u64 launches() const { return launches_; }

 private:
  struct Loaded {
    Diagnostics errors;
    Cubin cubin;
    std::shared_ptr<CUlib_st> library;
    cudaKernel_t kernel = nullptr;
    int most_threads = 0;
    std::size_t static_shared_bytes = 0;
    std::size_t allowed_shared_bytes = 0;
  };

  Loaded& load(const KernelCase& it, const Card& card);
  Launch bind(const Job& job, const View& in, const View& out, const KernelCase& it);

  const KernelSource& source_;
  const Declaration& declaration_;
  std::map<std::string, Loaded> by_prelude_;
  std::optional<int> instructions_;
  std::atomic<u64> launches_ = 0;
};

inline int architecture_of(const Card* card) {
  return card == nullptr ? usual_architecture
                         : 10 * card->properties().major + card->properties().minor;
}

}  // namespace ks
