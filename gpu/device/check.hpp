#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace ks {

struct CudaError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// `action` finishes the sentence "CUDA could not …".
inline void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it
  throw CudaError(std::string("CUDA could not ") + action + ": " + cudaGetErrorString(status));
}

}  // namespace ks
