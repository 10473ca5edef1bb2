#pragma once

#include "gpu/source/source_text.hpp"

// A kernel that tests each address before it uses it. A real fault costs more than the child: on an
// H100 with driver 580 it also stalls OpenGL, in every process. So each case first runs in this
// form.

namespace ks {

// In constant memory: the start and the length, in bytes, of each range that may be used.
constexpr const char* allowed_ranges_symbol = "kernelscope_allowed";
// A 32-bit global: 0, or one more than the place in `faults` of one that was caught.
constexpr const char* caught_fault_symbol = "kernelscope_caught";

struct CheckedPtx {
  std::string text;
  std::vector<std::string> faults;  // what each would have been, and where
};

// A thread that is about to make an illegal or misaligned access to global or shared memory notes
// that and ends. A shared access must lie inside a variable or the dynamic shared memory, to the
// byte. Global addresses are only checked for alignment if the code calls malloc.
CheckedPtx with_address_checks(const std::string& ptx, const KernelSource& source,
                               std::size_t allowed_ranges);

}  // namespace ks
