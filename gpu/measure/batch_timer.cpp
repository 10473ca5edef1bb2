#include "gpu/measure/batch_timer.hpp"

#include <algorithm>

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

double BatchTimer::time(const Bind& bind, int launches, Progress& progress) {
  const auto count = static_cast<std::size_t>(launches);
  std::vector<Launch> bound(std::min(count, sets_.size()));
  for (std::size_t i = 0; i < bound.size(); ++i) {
    bound[i] = bind(sets_[(next_set_ + i) % sets_.size()]);
  }
  next_set_ = (next_set_ + count) % sets_.size();

  Event start;
  Event stop;
  // A single launch is a slow one, which may wait for the card itself.
  if (launches > 1) gate_.close();
  start.record(card_->stream());
  for (std::size_t i = 0; i < count; ++i) bound[i % bound.size()](progress);
  stop.record(card_->stream());
  gate_.open();
  clocks_.push_back(clock_.megahertz());
  return stop.microseconds_after(start) / launches;
}

}  // namespace ks
