#include "gpu/user/loaded_kernel.hpp"

#include <bit>
#include <format>

#include "gpu/core/errors.hpp"

namespace ks {

LoadedKernel::LoadedKernel(const char* code, const std::string& entry, int most_registers) {
  cudaLibrary_t library = nullptr;
  cudaJitOption option = cudaJitMaxRegisters;
  void* value = std::bit_cast<void*>(i64{most_registers});
  check(cudaLibraryLoadData(&library, code, &option, &value, most_registers > 0 ? 1 : 0, nullptr,
                            nullptr, 0),
        "load the kernel");
  library_.reset(library);
  check(cudaLibraryGetKernel(&kernel_, library, entry.c_str()), "find the kernel");
  check(cudaFuncGetAttributes(&attributes_, function()), "describe the kernel");
}

void LoadedKernel::make_room(const Card& card, Block block, i64 shared_bytes) {
  if (block.width * block.height > attributes_.maxThreadsPerBlock) {
    throw Refusal(std::format("its registers or launch bounds allow only {} threads a block",
                              attributes_.maxThreadsPerBlock));
  }
  const auto room =
      static_cast<i64>(card.properties().sharedMemPerBlockOptin - attributes_.sharedSizeBytes);
  if (shared_bytes < 0 || shared_bytes > room) {
    throw Refusal(std::format("it asks for {} bytes of dynamic shared memory, and the card has {}",
                              shared_bytes, room));
  }
  if (shared_bytes <= attributes_.maxDynamicSharedSizeBytes) return;
  check(cudaKernelSetAttributeForDevice(kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                        static_cast<int>(shared_bytes), card.index()),
        "allow the shared memory");
  attributes_.maxDynamicSharedSizeBytes = static_cast<int>(shared_bytes);
}

void* LoadedKernel::address_of(const char* symbol) const {
  void* address = nullptr;
  check(cudaLibraryGetGlobal(&address, nullptr, library_.get(), symbol), "find a variable");
  return address;
}

}  // namespace ks
