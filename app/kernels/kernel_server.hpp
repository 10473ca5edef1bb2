#pragma once

namespace ks {

// The child's side of KernelProcess. It obeys orders until the parent hangs up or dies, or a kernel
// has ruined it. A negative index is no GPU.
[[noreturn]] void serve_kernels(int card_index);

}  // namespace ks
