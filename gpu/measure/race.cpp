#include "gpu/measure/race.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>
#include <random>

#include "gpu/cpu/tiles.hpp"

namespace ks {
namespace {

// One thing being timed: a variant or a probe.
struct Lane {
  std::function<double(int launches)> time_batch;
  std::vector<double> samples;
  double latest = 0;  // sizes the next batch
  double spent = 0;

  void take_turn() {
    constexpr double batch_microseconds = 4000;
    constexpr double most_launches = 100;  // a few kernels each must fit the card's queue
    const int launches =
        static_cast<int>(std::clamp(batch_microseconds / latest, 1.0, most_launches));
    const auto start = Clock::now();
    samples.push_back(latest = time_batch(launches));
    spent += microseconds_since(start);
  }

  [[nodiscard]] bool is_done(double allowance) const {
    const Summary time = summarise(samples);
    const bool settled = time.count >= 15 && time.spread() < 0.02;
    return settled || time.count >= 200 || (time.count > 0 && spent > allowance);
  }
};

Lane host_lane(Launch launch, Progress& progress) {
  return {[run = std::move(launch), &progress](int launches) {
    // The other lanes have put the thread pool to sleep and evicted our data.
    if (launches > 1) run(progress);
    const auto start = Clock::now();
    for (int i = 0; i < launches; ++i) run(progress);
    return microseconds_since(start) / launches;
  }};
}

Launch launch_of(const std::shared_ptr<const Run>& run) {
  return [run](Progress& progress) { run->launch(progress); };
}

class Racer {
 public:
  Racer(const Machine& machine, const Reference& reference, const RaceOptions& options,
        Progress& progress)
      : machine_(machine), reference_(reference), options_(options), progress_(progress) {}

  void enter(const Entry& entry) {
    RaceRow row{entry};
    Lane* lane = nullptr;
    try {
      lane = &lanes_.emplace_back(checked_lane(row));
    } catch (const std::exception& error) {
      row.verdict = verdict_for(error);
    }
    entered_.emplace_back(row, lane);
  }

  void add_probes() {
    const bool has_cpu_entry = std::ranges::any_of(
        entered_, [](const auto& entry) { return entry.first.variant->backend == Backend::cpu; });
    if (has_cpu_entry || !timer_) {
      const SharedImage from = reference_.task->operand;
      const auto to = std::make_shared<Image>(from->layout());
      copy_ = host_copy_ = add_probe(host_lane(
          [from, to](Progress&) {
            std::memcpy(to->view().data, from->view().data, to->layout().bytes());
          },
          progress_));
    }
    if (!timer_) {
      empty_ = add_probe(host_lane(
          [](Progress& progress) {
            for_each_tile({cpu_threads(), 1}, {1, 1}, progress, [](const Tile&) {});
          },
          progress_));
      return;
    }
    const Card& card = *machine_.card;
    copy_ = add_probe(card_lane([&card](const DeviceBuffers& set) {
      return [&card, set](Progress&) { launch_copy(card, set.first->view(), set.output->view()); };
    }));
    empty_ = add_probe(card_lane(
        [&card](const DeviceBuffers&) { return [&card](Progress&) { launch_empty(card); }; }));
  }

  // False once every lane is done.
  bool run_round() {
    const double allowance = 1e6 * options_.budget_seconds / static_cast<double>(lanes_.size());
    std::vector<Lane*> waiting;
    for (Lane& lane : lanes_) {
      if (!lane.is_done(allowance)) waiting.push_back(&lane);
    }
    std::ranges::shuffle(waiting, random_);
    for (Lane* lane : waiting) {
      progress_.check();
      lane->take_turn();
    }
    return !waiting.empty();
  }

  [[nodiscard]] Race standings() const {
    const auto time_of = [](const Lane* lane) {
      return lane ? summarise(lane->samples) : Summary{};
    };
    Race race{.task = reference_.task,
              .used_card = timer_.has_value(),
              .cache = timer_ ? timer_->cache() : Cache::warm,
              .copy = time_of(copy_),
              .empty = time_of(empty_),
              .host_copy = time_of(host_copy_)};
    for (const auto& [row, lane] : entered_) race.rows.emplace_back(row).time = time_of(lane);
    std::ranges::stable_sort(race.rows, {}, [](const RaceRow& row) {
      return std::tuple(!row.is_ranked(), row.time.count == 0, row.time.median);
    });
    return race;
  }

 private:
  // A run this slow needs no warming up, and is not repeated lightly.
  static constexpr double slow_microseconds = 200'000;

  static Lane already_timed(double microseconds) {
    return {.samples = {microseconds}, .spent = std::numeric_limits<double>::infinity()};
  }

  Lane card_lane(BatchTimer::Bind bind) {
    return {[this, to_set = std::move(bind)](int launches) {
      return timer().time(to_set, launches, progress_);
    }};
  }

  BatchTimer& timer() {
    if (!timer_) timer_.emplace(machine_, *reference_.task, options_.cache);
    return *timer_;
  }

  Lane checked_lane(RaceRow& row) {
    const Request request{reference_.task, row.variant, row.block};
    const bool is_reference = row.variant == &request.task->filter->reference();
    if (is_reference && reference_.microseconds > slow_microseconds) {
      return already_timed(reference_.microseconds);
    }

    const bool on_card = row.variant->backend == Backend::cuda && machine_.card;
    const auto run =
        std::make_shared<Run>(machine_, request, on_card ? timer().any_buffers() : DeviceBuffers{});
    row.verdict = check_run(*run, *reference_.output, progress_);
    if (on_card) row.cache = timer().cache();
    const double first_time = run->timed_launch(progress_);
    if (first_time > slow_microseconds) return already_timed(first_time);

    Lane lane = !on_card ? host_lane(launch_of(run), progress_)
                         : card_lane([this, request](const DeviceBuffers& set) {
                             return launch_of(std::make_shared<Run>(machine_, request, set));
                           });
    lane.latest = first_time;
    return lane;
  }

  Lane* add_probe(Lane lane) {
    lane.time_batch(1);
    lane.latest = lane.time_batch(1);
    return &lanes_.emplace_back(std::move(lane));
  }

  const Machine& machine_;
  const Reference& reference_;
  const RaceOptions& options_;
  Progress& progress_;
  std::optional<BatchTimer> timer_;
  std::deque<Lane> lanes_;
  std::vector<std::pair<RaceRow, const Lane*>> entered_;
  const Lane* copy_ = nullptr;
  const Lane* empty_ = nullptr;
  const Lane* host_copy_ = nullptr;
  std::mt19937 random_{std::random_device{}()};
};

}  // namespace

std::vector<Entry> all_entries(const Filter& filter, const Machine& machine) {
  std::vector<Entry> entries;
  for (const Variant& variant : filter.variants) {
    if (variant.backend == Backend::cpu || machine.card) {
      entries.push_back({&variant, variant.blocks.preferred});
    }
  }
  return entries;
}

Race run_race(const Machine& machine, const Reference& reference, const std::vector<Entry>& entries,
              const RaceOptions& options, Progress& progress) {
  if (machine.card) machine.card->make_current();
  // The variants report to a part of their own, so that the whole moves forward steadily.
  Progress of_variants(&progress);
  Racer racer(machine, reference, options, of_variants);
  for (double entered = 0; const Entry& entry : entries) {
    progress.report(0.5 * entered++ / static_cast<double>(entries.size()));
    racer.enter(entry);
  }
  racer.add_probes();
  const auto start = Clock::now();
  while (racer.run_round()) {
    const double used = microseconds_since(start) / (1e6 * options.budget_seconds);
    progress.report(0.5 + 0.5 * std::min(used, 1.0));
    if (options.on_round) options.on_round(racer.standings());
  }
  return racer.standings();
}

}  // namespace ks
