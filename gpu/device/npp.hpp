#pragma once

#include <nppdefs.h>

#include <string>

#include "gpu/core/plane.hpp"
#include "gpu/device/card.hpp"

namespace ks {

// NPP is machine code that launches its own kernels, so it needs a real GPU.
inline NppStreamContext npp_context(const Device& device) {
  const auto* real = dynamic_cast<const Card*>(&device);
  if (real == nullptr) throw Refusal("NVIDIA's library runs only on a GPU");
  const Card& card = *real;
  const cudaDeviceProp& properties = card.properties();
  NppStreamContext context{};
  context.hStream = card.stream();
  context.nCudaDeviceId = card.index();
  context.nMultiProcessorCount = properties.multiProcessorCount;
  context.nMaxThreadsPerMultiProcessor = properties.maxThreadsPerMultiProcessor;
  context.nMaxThreadsPerBlock = properties.maxThreadsPerBlock;
  context.nSharedMemPerBlock = properties.sharedMemPerBlock;
  context.nCudaDevAttrComputeCapabilityMajor = properties.major;
  context.nCudaDevAttrComputeCapabilityMinor = properties.minor;
  context.nStreamFlags = cudaStreamNonBlocking;
  return context;
}

inline void check(NppStatus status) {
  if (status < NPP_SUCCESS) throw CudaError("NPP failed with status " + std::to_string(status));
}

template <class T>
int step_of(Plane<T> plane) {
  return plane.stride * static_cast<int>(sizeof(T));
}

}  // namespace ks
