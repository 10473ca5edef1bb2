#pragma once

#include "app/kernels/kernel_process.hpp"
#include "ui/model/kernel_file.hpp"

namespace ks {

// Runs a user's kernel under compute-sanitizer's memcheck and, if that finds nothing, its
// racecheck. Throws Refusal where it is not installed.
SanitizerReport sanitize(const Request& request, const KernelProcess::Setup& setup,
                         Progress& progress);

// The places in the user's files that compute-sanitizer's output names.
Diagnostics sanitizer_findings(const std::string& output, const KernelSource& source);

}  // namespace ks
