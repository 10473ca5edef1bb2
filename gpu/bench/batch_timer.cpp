#include "gpu/bench/batch_timer.hpp"

#include <algorithm>
#include <utility>

#include "gpu/user/user_kernel.hpp"

namespace ks {

BatchTimer::BatchTimer(const Card& card, const Task& task, Cache wanted)
    : card_(&card), gate_(card), clock_(card) {
  constexpr std::size_t most_sets = 256;
  const std::size_t bytes = task.operand->layout().bytes() + task.output.bytes() +
                            (task.second_operand ? task.second_operand->layout().bytes() : 0);
  const std::size_t cold_sets =
      ceil_div(4 * static_cast<std::size_t>(card_->properties().l2CacheSize), bytes);
  if (wanted == Cache::cold && cold_sets <= most_sets) cache_ = Cache::cold;
  sets_.resize(cache_ == Cache::cold ? cold_sets : 1);
  for (DeviceBuffers& set : sets_) set = complete_buffers(card, task);
}

const DeviceBuffers& BatchTimer::next_set() {
  return sets_[std::exchange(next_set_, (next_set_ + 1) % sets_.size())];
}

double BatchTimer::time(const Bind& bind, int launches, Progress& progress) {
  std::vector<Launch> bound(std::min<std::size_t>(launches, sets_.size()));
  for (Launch& launch : bound) launch = bind(next_set());
  next_set_ = (next_set_ + launches - bound.size()) % sets_.size();
  return time_in_turn(bound, launches, progress);
}

double BatchTimer::time(const Machine& machine, const Request& request, int launches,
                        Progress& progress) {
  const UserKernel* user = request.variant->user;
  std::vector<std::shared_ptr<const Run>> runs;
  const auto bind = [&](const DeviceBuffers& set) -> Launch {
    const auto run = runs.emplace_back(std::make_shared<const Run>(machine, request, set));
    run->staging().refresh();
    return [run](Progress& within) { run->launch_timed_part(within); };
  };
  if (user == nullptr || !user->declaration().is_described()) return time(bind, launches, progress);

  // Each of these runs has arrays of its own, and one that works in place can be launched only
  // once.
  std::vector<Launch> bound{bind(next_set())};
  const Staging& staging = runs.front()->staging();
  constexpr int queued_steps = 400;  // that the GPU's queue holds behind the gate
  launches = std::clamp(queued_steps / static_cast<int>(staging.steps.size()), 1, launches);
  std::size_t bytes = 0;
  for (const NamedArray& array : staging.arrays) bytes += array.view.bytes();
  const std::size_t affordable =
      std::max<std::size_t>(card_->properties().totalGlobalMem / 16 / bytes, 1);
  const std::size_t wanted =
      std::min<std::size_t>(launches, staging.is_used_up ? launches : sets_.size());
  while (bound.size() < std::min(wanted, affordable)) bound.push_back(bind(next_set()));
  if (cache_ == Cache::cold) evict_cache();
  return time_in_turn(bound, staging.is_used_up ? static_cast<int>(bound.size()) : launches,
                      progress);
}

// Making a run's own arrays has just brought them into the cache.
void BatchTimer::evict_cache() {
  for (const DeviceBuffers& set : sets_) launch_copy(*card_, set.first->view(), set.output->view());
}

double BatchTimer::time_in_turn(const std::vector<Launch>& bound, int launches,
                                Progress& progress) {
  const auto count = static_cast<std::size_t>(launches);
  Event start;
  Event stop;
  // A single launch is a slow one, which may wait for the GPU itself.
  if (launches > 1) gate_.close();
  start.record(card_->stream());
  for (std::size_t i = 0; i < count; ++i) bound[i % bound.size()](progress);
  stop.record(card_->stream());
  gate_.open();
  clocks_.push_back(clock_.megahertz());
  return stop.microseconds_after(start) / launches;
}

}  // namespace ks
