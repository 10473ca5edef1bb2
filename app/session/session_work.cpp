// The picture comes first, then its time, then the verdict. Replies may be about an older state, so
// each checks that it still applies.
#include <utility>

#include "app/session/session.hpp"
#include "ui/widgets.hpp"

namespace ks {
namespace {

std::shared_ptr<const Levels> levels_of(const Filter& filter, const SharedInput& input,
                                        const Settings& before_threshold, Progress& progress) {
  const SampleType type = input->grey->type();
  if (!filter.before_threshold)
    return std::make_shared<const Levels>(input->histogram, natural_range(type, input->extent));
  const Variant& variant = filter.fastest(Backend::cpu);
  const Image values =
      compute({}, {plan_task(filter, input, before_threshold), &variant, variant.blocks.preferred},
              progress);
  return std::make_shared<const Levels>(histogram_of(values),
                                        natural_range(type, extent_of(values)), true);
}

}  // namespace

void Session::collect() {
  for (Worker* worker : {&loader_, &runner_, &checker_, &helper_}) worker->deliver();
  if (race_state_ == RaceState::running && !runner_.is_busy()) race_state_ = RaceState::idle;

  scene_.is_loading = loader_.progress().has_value();
  scene_.check_progress = checker_.progress();
  scene_.run_progress = race_state_ == RaceState::running ? std::nullopt : runner_.progress();
  scene_.race_progress.reset();
  if (race_state_ != RaceState::idle) {
    scene_.race_progress = race_state_ == RaceState::running ? runner_.progress().value_or(0) : 0;
  }
}

void Session::advance(bool wants_host_copies) {
  start_helper();
  if (!scene_.task || race_state_ == RaceState::running) return;
  if (race_state_ == RaceState::wanted && has_reference()) {
    start_race();
    return;
  }
  // A run that takes long is not repeated: it would keep a core or the card busy for nothing.
  constexpr double slow_microseconds = 250'000;
  const bool repeats = !scene_.is_paused && scene_.result_is_current() &&
                       scene_.result->microseconds < slow_microseconds;
  if (scene_.problem.empty() &&
      (submitted_ != scene_.request() || (repeats && !runner_.is_busy()))) {
    // A pitfall's output may change from run to run, so it is followed where that is cheap.
    constexpr std::size_t cheap_bytes = 16'000'000;
    start_run(wants_host_copies ||
              (scene_.variant->pitfall && scene_.task->output.bytes() < cheap_bytes));
  }
  if (scene_.result_is_current() || race_state_ == RaceState::wanted) start_check();
}

void Session::suspend() {
  if (runner_.is_busy()) restart();
  for (Worker* worker : {&runner_, &checker_}) worker->cancel();
  referencing_.reset();
  checked_.reset();
}

bool Session::is_settled() const {
  if (loader_.is_busy() || race_state_ != RaceState::idle) return false;
  // A view of a pitfall is made again and again, so one that is there already will do.
  const bool is_refreshing = scene_.variant->pitfall && scene_.derived.image;
  if (helper_.is_busy() && !is_refreshing) return false;
  return !scene_.problem.empty() || (scene_.result_is_current() && scene_.verdict);
}

void Session::start_run(bool wants_host_copy) {
  submitted_ = scene_.request();
  runner_.submit(
      [this, wants_host_copy, request = submitted_](Progress& progress, const Worker::Post& post) {
        post([this, result = live_.run(request, wants_host_copy, progress)] { accept(result); });
      },
      [this, request = submitted_](const std::string& message) {
        if (request == scene_.request()) scene_.problem = message;
      });
}

void Session::accept(const Result& result) {
  const Request& request = result.request();
  if (request.task->filter != scene_.filter || request.task->input != scene_.input) return;
  const bool is_first = !scene_.result || scene_.result->request() != request;
  if (is_first) scene_.verdict.reset();
  scene_.result = std::make_shared<const Result>(result);

  const bool is_change =
      scene_.times.empty() || std::pair(request.variant, request.block) != last_timed_;
  last_timed_ = {request.variant, request.block};
  scene_.times.push_back({result.microseconds, is_first,
                          is_change ? variant_text(*request.variant, request.block) : ""});
  constexpr std::size_t kept_times = 360;
  if (scene_.times.size() > kept_times) scene_.times.pop_front();
}

bool Session::needs_verdict() const {
  if (!scene_.result_is_current() || checked_ == scene_.result->output) return false;
  return !scene_.verdict || scene_.variant->pitfall;
}

void Session::start_check() {
  const auto on_failure = [this, task = scene_.task](const std::string& message) {
    if (task != scene_.task) return;
    scene_.verdict = Verdict{Outcome::refused, message};
    race_state_ = RaceState::idle;
  };
  if (!has_reference()) {
    if (std::exchange(referencing_, scene_.task) == scene_.task) return;
    if (scene_.result_is_current() && scene_.variant == &scene_.filter->reference()) {
      reference_ = {scene_.task, scene_.result->output, scene_.result->microseconds};
      return;
    }
    checker_.submit(
        [this, task = scene_.task](Progress& progress, const Worker::Post& post) {
          post([this, reference = compute_reference(task, progress)] { reference_ = reference; });
        },
        on_failure);
  } else if (needs_verdict() && !checker_.is_busy()) {
    checked_ = scene_.result->output;
    checker_.submit(
        [this, expected = reference_.output, output = checked_, request = scene_.request()](
            Progress&, const Worker::Post& post) {
          post([this, request, verdict = compare(*request.task, *expected, *output)] {
            if (!scene_.result || scene_.result->request() != request) return;
            // A data race that hides in one run is still there.
            if (!scene_.verdict || verdict.outcome != Outcome::matches) scene_.verdict = verdict;
          });
        },
        on_failure);
  }
}

void Session::start_race() {
  race_state_ = RaceState::running;
  if (!scene_.result_is_current()) submitted_ = {};
  std::vector<Entry> entries = all_entries(*scene_.filter, *scene_.machine);
  for (Entry& entry : entries) {
    if (entry.variant == scene_.variant) entry.block = scene_.block;
  }
  runner_.submit(
      [this, entries, machine = scene_.machine, reference = reference_](Progress& progress,
                                                                        const Worker::Post& post) {
        const auto publish = [&](const Race& race) {
          post([this, race] {
            if (race.task->filter == scene_.filter) scene_.race = race;
          });
        };
        publish(run_race(*machine, reference, entries, {.on_round = publish}, progress));
      },
      notify_of_failure());
}

// The histogram, and then the extra view that is being looked at.
void Session::start_helper() {
  if (helper_.is_busy() || scene_.input->is_series()) return;
  const Filter& filter = *scene_.filter;
  const std::pair wanted{scene_.input, filter.before_threshold
                                           ? filter.before_threshold(scene_.settings)
                                           : Settings{}};
  const ExtraView* view = scene_.extra_view();
  if (std::exchange(levels_wanted_, wanted) != wanted) {
    helper_.submit(
        [this, &filter, wanted](Progress& progress, const Worker::Post& post) {
          post([this, &filter, levels = levels_of(filter, wanted.first, wanted.second, progress)] {
            if (&filter == scene_.filter) scene_.levels = levels;
          });
        },
        notify_of_failure());
  } else if (view != nullptr && scene_.result &&
             (derived_wanted_.view != view || derived_wanted_.source != scene_.result->output)) {
    derived_wanted_ = {view, scene_.result->output};
    helper_.submit(
        [this, derived = derived_wanted_, task = scene_.result->request().task](
            Progress& progress, const Worker::Post& post) mutable {
          derived.image = share(derived.view->derive(*task, *derived.source, progress));
          derived.extent = extent_of(*derived.image);
          post([this, derived, task] {
            if (task->filter == scene_.filter && task->input == scene_.input)
              scene_.derived = derived;
          });
        },
        notify_of_failure());
  }
}

}  // namespace ks
