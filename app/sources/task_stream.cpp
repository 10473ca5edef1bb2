#include "app/sources/task_stream.hpp"

#include <algorithm>
#include <utility>

#include "gpu/cpu/tiles.hpp"

namespace ks {
namespace {

std::size_t slices_that_fit_ahead(const Task& task) {
  // The rest of a gigabyte is for the program, the GPU's driver and a height map.
  constexpr std::size_t budget = 600'000'000;
  constexpr std::size_t histograms = 4'000'000;
  const std::size_t stored = task.input->stored->layout().bytes();
  const std::size_t operand = task.operand->layout().bytes();
  // While it is decoded, a slice may also be there as file, as wider samples and turned.
  const std::size_t each = 4 * stored + operand + histograms;
  const std::size_t at_work = stored + 3 * operand + 2 * task.output.bytes();
  return std::min((budget - std::min(at_work, budget)) / each,
                  2 * static_cast<std::size_t>(cpu_threads()));
}

}  // namespace

TaskStream::TaskStream(const Source& source, const Filter& filter, Settings settings)
    : source_(source),
      filter_(filter),
      settings_(std::move(settings)),
      first_(plan_task(filter, source.load(), settings_)),
      grey_(first_->input->grey->layout()),
      most_ahead_(slices_that_fit_ahead(*first_)) {}

SharedTask TaskStream::plan(int slice) const {
  return plan_task(filter_, source_.load_matching(slice, grey_), settings_);
}

SharedTask TaskStream::next() {
  SharedTask task = std::exchange(first_, nullptr);
  if (!task && ahead_.empty()) task = plan(unstarted_++);
  if (!task) {
    task = ahead_.front().get();
    ahead_.pop_front();
  }
  while (ahead_.size() < most_ahead_ && unstarted_ < source_.slice_count())
    ahead_.push_back(std::async(std::launch::async, &TaskStream::plan, this, unstarted_++));
  return task;
}

}  // namespace ks
