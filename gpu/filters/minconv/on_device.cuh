#pragma once

#include "gpu/device/device_image.hpp"
#include "gpu/device/launch.cuh"
#include "gpu/filters/minconv/minconv.hpp"

namespace ks::minconv {

template <class Bind>
Launch compose_on_device(const Job& job, Bind bind) {
  const SharedDeviceImage scratch =
      needs_scratch(job) ? on_device(*job.device, job.output) : nullptr;
  return owning(compose(job, scratch ? scratch->view() : View{}, bind), scratch);
}

}  // namespace ks::minconv
