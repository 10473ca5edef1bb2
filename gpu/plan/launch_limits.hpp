#pragma once

#include "gpu/core/sample_type.hpp"

// The limits of a launch that depend on what the compiler made of the kernel. Each throws
// BadLaunch.

namespace ks {

// Any kernel's registers allow a block of so many threads.
constexpr int threads_for_any_kernel = 256;

void check_registers(int registers, int threads);

// `opt_in` is what the program gives as the kernel's cudaFuncAttributeMaxDynamicSharedMemorySize,
// or 0 if it gives none.
void check_shared_opt_in(i64 static_bytes, i64 dynamic_bytes, i64 opt_in);

}  // namespace ks
