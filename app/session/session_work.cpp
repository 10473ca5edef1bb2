// The picture comes first, then its time, then the verdict. Replies may be about an older state, so
// each checks that it still applies.
#include <algorithm>
#include <utility>

#include "app/session/session.hpp"
#include "ui/style/widgets.hpp"

namespace ks {
namespace {

// A data race that hides in one run is still there.
void add_run(std::optional<Verdict>& so_far, const Verdict& latest, bool has_changed) {
  const bool changes = has_changed || (so_far && so_far->changes_between_runs);
  if (!so_far || latest.outcome != Outcome::matches) so_far = latest;
  if (changes && so_far->outcome == Outcome::differs) so_far->note_change();
}

}  // namespace

void Session::collect() {
  inputs_.collect();
  mapper_.collect();
  measurer_.collect();
  kernels_.collect();
  for (Worker* worker : {&runner_, &checker_, &helper_, &comparer_, &exporter_}) worker->deliver();
  scene_.run_progress = runner_.progress();
  scene_.check_progress = checker_.progress();
  scene_.export_progress = exporter_.progress();
}

void Session::advance(Needs needs) {
  if (!scene_.measuring) start_wanted_race();
  if (scene_.measuring || kernels_.is_sanitizing()) {
    stop_all_but_measuring();
    const std::array others{&runner_, &checker_, &helper_, &comparer_, &exporter_};
    if (std::ranges::none_of(others, &Worker::is_busy) && !mapper_.is_busy() &&
        !inputs_.is_busy() && !kernels_.is_sanitizing())
      measurer_.advance(reference_);
    return;
  }
  inputs_.play();
  mapper_.advance(inputs_.opened(), needs.height_map);
  start_helper();
  if (!scene_.task) return;
  // A run that takes long is not repeated: it would keep a core or the card busy for nothing.
  constexpr double slow_microseconds = 250'000;
  const bool repeats = !scene_.is_paused && scene_.result_is_current() &&
                       scene_.result->microseconds < slow_microseconds;
  if (scene_.problem.empty() &&
      (submitted_ != scene_.request() || (repeats && !runner_.is_busy()))) {
    // A pitfall's output may change from run to run, so it is followed where that is cheap.
    constexpr std::size_t cheap_bytes = 16'000'000;
    start_run(needs.host_copies ||
              (scene_.variant->pitfall && scene_.task->output.bytes() < cheap_bytes));
  }
  if (!scene_.result_is_current()) return;
  start_check();
  start_contrast();
}

void Session::suspend() {
  measurer_.stop();
  stop_all_but_measuring();
}

void Session::stop_all_but_measuring() {
  if (runner_.is_busy()) submitted_ = {};
  if (checker_.is_busy()) checked_.reset();
  if (comparer_.is_busy()) contrast_wanted_ = {};
  referencing_.reset();
  for (Worker* worker : {&runner_, &checker_, &comparer_}) worker->cancel();
  mapper_.stop();
}

bool Session::is_settled() const {
  if (inputs_.is_busy() || mapper_.is_busy() || exporter_.is_busy() || scene_.measuring)
    return false;
  if (kernels_.is_compiling() || kernels_.is_sanitizing() || wanted_race_) return false;
  // The views of an output that varies are made again and again, so one that is there will do.
  const bool varies = scene_.variant->may_vary();
  if (helper_.is_busy() && !(varies && scene_.derived.image)) return false;
  if (comparer_.is_busy() && (!varies || scene_.difference() == nullptr)) return false;
  return !scene_.problem.empty() || (scene_.result_is_current() && scene_.verdict);
}

void Session::start_run(bool wants_host_copy) {
  submitted_ = scene_.request();
  runner_.submit(
      [this, wants_host_copy, request = submitted_](Progress& progress, const Worker::Post& post) {
        try {
          post([this, result = live_.run(request, wants_host_copy, progress)] { accept(result); });
        } catch (const CudaError& error) {
          throw std::runtime_error(request.variant->name + " failed: " + error.what() +
                                   ". If the other CUDA variants fail too, restart kernelscope; "
                                   "those named cpu-… work meanwhile.");
        }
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
  return !scene_.verdict || scene_.variant->may_vary();
}

void Session::start_check() {
  const auto on_failure = [this, task = scene_.task](const std::string& message) {
    if (task == scene_.task) scene_.verdict = Verdict{Outcome::refused, message};
  };
  if (!has_reference()) {
    if (std::exchange(referencing_, scene_.task) == scene_.task) return;
    if (scene_.variant == &scene_.filter->reference()) {
      reference_ = {scene_.task, scene_.result->output, scene_.result->microseconds};
      return;
    }
    checker_.submit(
        [this, task = scene_.task](Progress& progress, const Worker::Post& post) {
          post([this, reference = compute_reference(task, progress)] { reference_ = reference; });
        },
        on_failure);
  } else if (needs_verdict() && !checker_.is_busy()) {
    const SharedImage earlier = scene_.verdict ? checked_ : nullptr;
    checked_ = scene_.result->output;
    checker_.submit(
        [this, earlier, expected = reference_.output, output = checked_,
         request = scene_.request()](Progress&, const Worker::Post& post) {
          const bool has_changed = earlier && !are_identical(*earlier, *output);
          post([this, request, has_changed, verdict = compare(*request.task, *expected, *output)] {
            if (scene_.result && scene_.result->request() == request)
              add_run(scene_.verdict, verdict, has_changed);
          });
        },
        on_failure);
  }
}

}  // namespace ks
