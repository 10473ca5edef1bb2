#include "app/session/live_runner.hpp"

#include <algorithm>
#include <cmath>

namespace ks {
namespace {

SharedDiagnosis diagnosis_of(const Request& request, const RunResult& result,
                             const Screening& screening) {
  Diagnosis diagnosis{request.variant, screening.findings};
  if (const Inspection* seen = result.inspection.get()) {
    // A mistake counts even if only the small, ragged case shows it.
    if (!seen->findings.empty()) diagnosis.findings = seen->findings;
    diagnosis.is_stopped = seen->is_stopped;
    diagnosis.printed = seen->printed;
  } else {
    diagnosis.note = screening.note;
  }
  return std::make_shared<const Diagnosis>(std::move(diagnosis));
}

// One frame's times flicker too fast to read.
std::vector<LaunchTime> smoothed(const std::vector<LaunchTime>& before,
                                 std::vector<LaunchTime> latest) {
  for (std::size_t i = 0; i < std::min(before.size(), latest.size()); ++i)
    latest[i].microseconds = std::lerp(before[i].microseconds, latest[i].microseconds, 0.1);
  return latest;
}

}  // namespace

Result LiveRunner::run(const Request& request, const Screening& screening, bool wants_host_copy,
                       Progress& progress) {
  if (request != request_) {
    request_ = request;
    runs_.clear();
    host_copy_.reset();
    launch_times_.clear();
  }
  const auto idle = std::ranges::find(runs_, 1, &std::shared_ptr<const Run>::use_count);
  const bool is_new = idle == runs_.end();
  const std::shared_ptr<const Run> run = is_new ? add_run(request) : *idle;
  RunResult result = run->timed_launch(progress);
  // A first launch also loads the kernel or touches new pages, which is not the variant's time.
  constexpr double quick_enough_to_repeat = 30'000;
  if (!request.simulation && is_new && result.microseconds < quick_enough_to_repeat)
    result = run->timed_launch(progress);
  const std::optional<double> microseconds =
      request.simulation ? std::nullopt : std::optional(result.microseconds);

  const bool is_first = !host_copy_;
  if (result.image) {
    host_copy_ = result.image;
  } else if (is_first || (wants_host_copy && run->card() != nullptr)) {
    host_copy_ = share(run->copy_of_output(result));
  }
  // Only the types other than u8 are shown by their extent.
  if (is_first && request.task->kind == OutputKind::image && host_copy_->type() != SampleType::u8) {
    extent_ = extent_of(*host_copy_);
  }
  launch_times_ = smoothed(
      launch_times_, run->card() != nullptr ? run->launch_times(progress) : result.launch_times);
  return {run,          host_copy_, extent_, microseconds, diagnosis_of(request, result, screening),
          launch_times_};
}

std::shared_ptr<const Run> LiveRunner::add_run(const Request& request) {
  if (uploaded_ != request.task->operand) on_card_.reset();
  uploaded_ = request.task->operand;
  const auto run = std::make_shared<const Run>(*machine_, request, DeviceBuffers{on_card_});
  if (run->card() != nullptr) on_card_ = run->buffers().first;
  return runs_.emplace_back(run);
}

Image computed_on_host(const Experiment& experiment, Progress& progress) {
  const auto& [filter, input, settings] = experiment;
  const Variant& variant = filter->fastest(Backend::cpu);
  return compute({}, {plan_task(*filter, input, settings), &variant, variant.blocks.preferred},
                 progress);
}

}  // namespace ks
