#pragma once

#include <memory>

#include "gpu/core/block.hpp"
#include "gpu/device/card.hpp"

namespace ks {

// A cubin, or PTX that the driver compiles, on the current card.
class LoadedKernel {
 public:
  // `most_registers` applies to PTX; 0 leaves it to the driver. The code must outlive it.
  LoadedKernel(const char* code, const std::string& entry, int most_registers = 0);

  // Throws Refusal if the card cannot launch it so.
  void make_room(const Card& card, Block block, i64 shared_bytes);

  [[nodiscard]] const void* function() const { return kernel_; }
  [[nodiscard]] void* address_of(const char* symbol) const;

 private:
  std::unique_ptr<CUlib_st, decltype(&cudaLibraryUnload)> library_{nullptr, cudaLibraryUnload};
  cudaKernel_t kernel_ = nullptr;
  cudaFuncAttributes attributes_{};
};

}  // namespace ks
