#include "gpu/filters/erode/erode.hpp"

namespace ks::erode {

Params::Params(const Settings& settings)
    : radius_x(settings.integer("width") / 2),
      radius_y(settings.integer("height") / 2),
      zero_border(settings.is("border", "zero")) {
  if (settings.is("op", "erode")) passes = {Extreme::min};
  if (settings.is("op", "dilate")) passes = {Extreme::max};
  if (settings.is("op", "open")) passes = {Extreme::min, Extreme::max};
  if (settings.is("op", "close")) passes = {Extreme::max, Extreme::min};
  if (!settings.is("threshold", "off")) threshold = settings.number("threshold");
}

bool needs_scratch(const Params& params) {
  return params.threshold || params.passes.size() > 1;
}

Launch compose(const Job& job, const View& scratch, const Steps& steps) {
  const Params params(job.settings);
  Pass pass{{}, job.input, Extreme::min, params.radius_x, params.radius_y, job.block, job.device};
  // The steps write the output and the scratch in turn, so that the last writes the output.
  std::size_t steps_left = params.passes.size() + (params.threshold ? 1 : 0);
  const auto advance = [&] {
    pass.in = pass.out;
    pass.out = --steps_left % 2 == 0 ? job.output : scratch;
  };

  std::vector<Launch> launches;
  if (params.threshold) {
    advance();
    launches.push_back(steps.binarise(pass, *params.threshold));
  }
  for (const Extreme extreme : params.passes) {
    advance();
    pass.extreme = extreme;
    launches.push_back(steps.pass(pass));
    if (params.zero_border) launches.push_back(steps.count_border_as_zero(pass));
  }
  return in_sequence(std::move(launches));
}

}  // namespace ks::erode
