#pragma once

#include "gpu/device/launch.cuh"
#include "gpu/filters/erode/erode.hpp"

// The arguments of the plain kernels. T is the type of a sample, and Wide<T> is int or float.
// `pitch` counts the samples from one row to the next. `neutral` loses to every sample: it is white
// for a minimum, black for a maximum, and for floats NaN, which min and max pass over.
namespace ks::erode {

// Calls `bind` with a zero of the sample type, a Pick, and (in, out, width, height, pitch).
template <class Bind>
Launch with_arguments(const Pass& pass, Bind bind) {
  return with_types(pass, [&]<class T, class Pick>(T zero, Pick pick) {
    const Plane<const T> in = pass.in.as<const T>();
    return bind(zero, pick, in.data, pass.out.as<T>().data, in.width, in.height, in.stride);
  });
}

}  // namespace ks::erode
