#include "gpu/bench/run_facts.hpp"

#include <algorithm>

#include "gpu/bench/statistics.hpp"
#include "gpu/user/user_kernel.hpp"

namespace ks {

std::vector<KernelFacts> facts_of_run(const Run& recorded, const Run& timed, double microseconds,
                                      Progress& progress) {
  constexpr double budget_microseconds = 50'000;
  const int repeats = static_cast<int>(std::clamp(budget_microseconds / microseconds, 1.0, 15.0));
  std::vector<std::vector<double>> samples;  // of each launch
  for (int i = 0; i < repeats; ++i) {
    const std::vector<LaunchTime> times = timed.launch_times(progress);
    samples.resize(times.size());
    for (std::size_t k = 0; k < times.size(); ++k) samples[k].push_back(times[k].microseconds);
  }

  const Card& card = *recorded.card();
  std::vector<KernelFacts> kernels;
  if (samples.empty()) {
    kernels = facts_of_launch(card, [&] { recorded.launch_timed_part(progress); });
  } else {
    for (const Staging::Step& step : recorded.staging().steps) {
      if (step.kernel.empty()) continue;
      KernelFacts facts = facts_of_launch(card, [&] { step.launch(progress); }).at(0);
      facts.microseconds = summarise(samples.at(kernels.size())).median;
      kernels.push_back(std::move(facts));
    }
  }
  if (const UserKernel* user = recorded.request().variant->user) user->add_instructions(kernels);
  return kernels;
}

}  // namespace ks
