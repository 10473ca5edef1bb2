#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "gpu/core/errors.hpp"
#include "gpu/device/device.hpp"

namespace ks {

// Kernels that were compiled while the program ran. Each device takes the form that suits it.
struct Code {
  std::string ptx;
  std::vector<char> cubin;  // empty where the driver has to finish the PTX
  int most_registers = 0;   // a thread, when the driver finishes it; 0 for no limit

  // For the simulator's findings: the path of each of the kernel's own files, by its name in the
  // PTX.
  std::map<std::string, std::string> own_files;
  bool writes_padding = false;
};

// A GPU would refuse the launch for a mistake in how the kernel and its block fit together.
struct BadLaunch : Refusal {
  using Refusal::Refusal;
};

// Code as a device has loaded it.
class Module {
 public:
  Module() = default;
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  virtual ~Module() = default;

  // The kernel of that mangled name, made ready for blocks of so many threads with so much dynamic
  // shared memory. Throws Refusal if the device cannot launch it so.
  [[nodiscard]] virtual KernelHandle kernel(const std::string& entry, int threads,
                                            i64 shared_bytes) = 0;
  // Where a __device__ or __constant__ variable lies on the device.
  [[nodiscard]] virtual void* address_of(const std::string& symbol) const = 0;
};

}  // namespace ks
