#include "gpu/device/npp.hpp"

#include <nppi_filtering_functions.h>

#include <algorithm>

#include "gpu/device/device_image.hpp"
#include "gpu/filters/blur/blur.hpp"

namespace ks::blur {
namespace {

template <class T>
Launch npp_gauss(const Job& job, const float* weights, int taps) {
  const auto gauss = npp_function<T>(nppiFilterGaussAdvancedBorder_8u_C1R_Ctx,
                                     nppiFilterGaussAdvancedBorder_16u_C1R_Ctx,
                                     nppiFilterGaussAdvancedBorder_32f_C1R_Ctx);
  return [=, in = job.input.as<const T>(), out = job.output.as<T>(),
          context = npp_context(*job.device)](Progress&) {
    const NppiSize size{in.width, in.height};
    check(gauss(in.data, step_of(in), size, {0, 0}, out.data, step_of(out), size, taps, weights,
                NPP_BORDER_REPLICATE, context));
  };
}

template <class T>
Launch npp_two_passes(const Job& job, const float* weights, int taps) {
  const auto pass = [&](auto function, Plane<const T> in, Plane<T> out) -> Launch {
    return [=, context = npp_context(*job.device)](Progress&) {
      const NppiSize size{in.width, in.height};
      check(function(in.data, step_of(in), size, {0, 0}, out.data, step_of(out), size, weights,
                     taps, taps / 2, NPP_BORDER_REPLICATE, context));
    };
  };
  return with_scratch(job.device, job.input, [&](const View& between) {
    return in_sequence(
        {pass(npp_function<T>(nppiFilterRowBorder32f_8u_C1R_Ctx, nppiFilterRowBorder32f_16u_C1R_Ctx,
                              nppiFilterRowBorder_32f_C1R_Ctx),
              job.input.as<const T>(), between.as<T>()),
         pass(npp_function<T>(nppiFilterColumnBorder32f_8u_C1R_Ctx,
                              nppiFilterColumnBorder32f_16u_C1R_Ctx,
                              nppiFilterColumnBorder_32f_C1R_Ctx),
              between.as<const T>(), job.output.as<T>())});
  });
}

}  // namespace

Launch prepare_npp(const Job& job) {
  const Gaussian gaussian = gaussian_of(job.settings, job.input.type);
  const int taps = 2 * gaussian.radius + 1;
  Image weights({SampleType::f32, taps, 1});
  std::copy_n(gaussian.weights, taps, weights.plane<float>().data);
  const SharedDeviceImage table = on_device(*job.device, weights);
  return with_pixel_type(job.input.type, [&]<class T>(T) {
    // NPP's Gaussian sums the whole square, which beats a second launch only for few taps. In
    // NPP 13.0 it gets the fourth row wrong for five taps of bytes.
    const bool is_faulty = taps == 5 && sizeof(T) == 1;
    const auto prepare = taps <= 7 && !is_faulty ? npp_gauss<T> : npp_two_passes<T>;
    return owning(prepare(job, table->view().as<float>().data, taps), table);
  });
}

}  // namespace ks::blur
