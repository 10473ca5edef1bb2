#pragma once

#include "gpu/sim/kernel.hpp"

namespace ks::sim {

// One of our own __global__ functions, by its address on the host, from the PTX that the build
// embedded. Each is decoded once. Its lines are in files such as "gpu/filters/sobel/global.cu".
std::shared_ptr<const Kernel> built_in_kernel(const void* function);

}  // namespace ks::sim
