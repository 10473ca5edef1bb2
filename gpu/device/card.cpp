#include "gpu/device/card.hpp"

#include <format>

#include "gpu/core/errors.hpp"
#include "gpu/device/probes.hpp"

namespace ks {
namespace {

int driver_version() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version;
}

cudaDeviceProp select_device(int index) {
  if (driver_version() == 0) {
    throw Refusal("no NVIDIA driver is installed (CUDA variants need version 580 or later)");
  }
  if (driver_version() / 1000 < CUDART_VERSION / 1000) {
    throw Refusal(
        std::format("the NVIDIA driver offers only CUDA {} (install version 580 or later)",
                    cuda_driver_version()));
  }
  int count = 0;
  check(cudaGetDeviceCount(&count), "find a card");
  if (index >= count) {
    throw Refusal(std::format("there is no card cuda:{} (the last is cuda:{})", index, count - 1));
  }
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "describe the card");
  if (properties.major * 10 + properties.minor < 75) {
    throw Refusal(std::format("{} has compute capability {}.{} (CUDA variants need 7.5, Turing)",
                              properties.name, properties.major, properties.minor));
  }
  check(cudaSetDevice(index), "open the card");
  return properties;
}

}  // namespace

Card::Card(int index) : index_(index), properties_(select_device(index)) {
  if (!kernels_load()) {
    throw Refusal(std::format(
        "this build has no code for {} (delete the folder build and run again)", name()));
  }
  // Keep freed buffers for reuse, so that dragging a slider does not go to the driver each frame.
  cudaMemPool_t pool = nullptr;
  u64 kept_bytes = properties_.totalGlobalMem / 8;
  check(cudaDeviceGetDefaultMemPool(&pool, index), "find its memory pool");
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes),
        "set up its memory pool");
}

void Card::make_current() const {
  check(cudaSetDevice(index_), "open the card");
}

std::string cuda_driver_version() {
  const int version = driver_version();
  return version == 0 ? "" : std::format("{}.{}", version / 1000, version % 1000 / 10);
}

Machine find_card(int index) {
  try {
    return {.card = std::make_unique<Card>(index)};
  } catch (const std::runtime_error& error) {
    return {.why_no_card = error.what()};
  }
}

}  // namespace ks
