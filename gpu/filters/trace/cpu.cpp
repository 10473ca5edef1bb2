// cpu-tuned: the stages of cpu_tones.cpp, cpu_costs.cpp and cpu_path.cpp, and then the vote.
#include "gpu/core/progress.hpp"
#include "gpu/filters/trace/on_host.hpp"

namespace ks::trace {

std::vector<i32> with_gaps(std::vector<i32> path, HostSlice& slice) {
  const Survey survey = slice.survey.found();
  std::vector<i8> votes(path.size());
  for (int x = 0; x < slice.width; ++x) votes[x] = vote_of(slice.tones(), survey, x, path[x]);
  for (int x = 0; x < slice.width; ++x) {
    if (!wins_vote(votes.data(), survey, slice.width, x)) path[x] = gap;
  }
  return path;
}

Launch prepare_cpu(const Job& job) {
  const Params params(job);
  i32* rows = job.output.as<i32>().data;
  if (params.skip == job.input.height)
    return [rows, width = job.input.width](Progress&) { std::fill_n(rows, width, gap); };
  const auto slice = std::make_shared<HostSlice>(job.input.width, job.input.height - params.skip);
  return [=, input = job.input, tile = job.block](Progress& progress) {
    constexpr int stages = 3;
    progress.enter_stage(0, stages);
    begin_survey_on_host(input, params, slice->survey, progress);
    slice->survey.finish(input, params);
    find_tones_on_host(input, params, tile, *slice, progress);
    progress.enter_stage(1, stages);
    find_costs_on_host(params, *slice, progress);
    progress.enter_stage(2, stages);
    std::vector<i32> path = find_path_on_host(slice->columns(), params.smoothness, progress);
    progress.enter_stage(0, 1);
    std::ranges::transform(with_gaps(std::move(path), *slice), rows,
                           [&](i32 row) { return row == gap ? gap : params.skip + row; });
  };
}

}  // namespace ks::trace
