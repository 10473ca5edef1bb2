#pragma once

#include <nppdefs.h>

#include <string>

#include "gpu/core/plane.hpp"
#include "gpu/device/card.hpp"

namespace ks {

inline NppStreamContext npp_context(const Card& card) {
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
