#pragma once

#include "gpu/core/image.hpp"
#include "gpu/filters/minconv/minconv.hpp"

namespace ks::minconv {

template <class Bind>
Launch compose_on_host(const Job& job, Bind bind) {
  const auto scratch = needs_scratch(job) ? std::make_shared<Image>(job.output) : nullptr;
  return owning(compose(job, scratch ? scratch->view() : View{}, bind), scratch);
}

}  // namespace ks::minconv
