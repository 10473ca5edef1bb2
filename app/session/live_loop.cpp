#include "app/session/live_loop.hpp"

#include <utility>

#include "ui/model/words.hpp"

namespace ks {
namespace {

// A data race that hides in one run is still there, so a match never replaces a difference.
Verdict over_all_runs(const Verdict& so_far, const Verdict& latest, bool has_changed) {
  Verdict verdict = latest.outcome == Outcome::matches ? so_far : latest;
  if ((has_changed || so_far.changes_between_runs) && verdict.outcome == Outcome::differs)
    verdict.note_change();
  return verdict;
}

// A user's filter is defined by a kernel, whose last digits may depend on the device.
bool share_reference(const Request& a, const Request& b) {
  return a.task == b.task &&
         (a.task->filter->own_reference == nullptr || a.simulation == b.simulation);
}

}  // namespace

LiveLoop::LiveLoop(Live& live, const Scene& scene, Screener& screener, bool checks)
    : live_(live),
      scene_(scene),
      chosen_(scene.chosen),
      screener_(screener),
      checks_(checks),
      runs_(*chosen_.machine),
      reference_(share_reference),
      verdict_([](const OutputKey& a, const OutputKey& b) { return a.request == b.request; }) {}

void LiveLoop::follow() {
  follow_request();
  runner_.deliver();
  live_.is_current = live_.result && live_.result->request() == followed_;
  live_.is_held = scene_.measurements.under_way || scene_.kernels.is_sanitizing;
  live_.run_progress = runner_.progress();
  follow_diagnosis();
  follow_verdict();
}

void LiveLoop::follow_diagnosis() {
  // That of older settings stands in, or a finding would flicker while a slider moves.
  const bool stands_in =
      live_.result && live_.result->request().variant == chosen_.variant && live_.problem.empty();
  if (live_.is_current || (stands_in && !live_.result->diagnosis->findings.empty())) {
    live_.diagnosis = live_.result->diagnosis;
  } else if (screened_ && (!stands_in || !screened_->findings.empty())) {
    live_.diagnosis = screened_;
  } else {
    live_.diagnosis = stands_in ? live_.result->diagnosis : std::make_shared<const Diagnosis>();
  }
}

void LiveLoop::follow_verdict() {
  reference_.want(chosen_.task ? std::optional(followed_) : std::nullopt);
  verdict_.want(live_.result ? std::optional(OutputKey(*live_.result)) : std::nullopt);
  live_.reference = reference_.value().value_or(Reference{});
  live_.check_progress = reference_.is_busy() ? reference_.progress() : verdict_.progress();
  live_.verdict.reset();
  if (!checks_ && live_.result)
    live_.verdict = Verdict{Outcome::unchecked, "--no-verdict was given"};
  if (verdict_.value()) {
    live_.verdict = unless_against_itself(verdict_.value()->verdict, *live_.result->task().filter,
                                          *live_.result->request().variant);
  }
  for (const std::string& failure : {reference_.failure(), verdict_.failure()}) {
    if (!live_.verdict && !failure.empty()) live_.verdict = Verdict{Outcome::refused, failure};
  }
  // A finding decides, whatever the reference says.
  const Diagnosis* seen = live_.result ? live_.result->diagnosis.get() : nullptr;
  if (seen == nullptr || seen->findings.empty()) return;
  if (!live_.verdict || live_.verdict->outcome == Outcome::refused) live_.verdict.emplace();
  live_.verdict->add_findings(seen->findings, seen->is_stopped);
}

void LiveLoop::follow_request() {
  if (std::exchange(timed_filter_, chosen_.filter) != chosen_.filter) live_.times.clear();
  if (live_.result && (live_.result->task().filter != chosen_.filter ||
                       live_.result->task().input != chosen_.input))
    live_.result.reset();
  if (std::exchange(followed_, chosen_.request()) == chosen_.request() && chosen_.task) return;
  has_submitted_ = false;
  screened_.reset();
  live_.problem = chosen_.task ? objection_to(followed_) : chosen_.refusal;
  if (const std::string why =
          chosen_.device_choice.why_unavailable(*chosen_.variant, *chosen_.machine);
      !why.empty())
    live_.problem = chosen_.variant->name + " cannot run: " + why;
  if (!live_.problem.empty()) runner_.cancel();
}

bool LiveLoop::repeats() const {
  // A run that takes long is not repeated: it would keep a core or the GPU busy for nothing. The
  // median decides, so that one run which the system held up does not end the others. Nor is a
  // simulated run, which has no time and is the same every time.
  constexpr double slow_microseconds = 250'000;
  return !chosen_.is_paused && live_.is_current && live_.problem.empty() &&
         live_.microseconds().value_or(slow_microseconds) < slow_microseconds;
}

void LiveLoop::advance(bool wants_host_copies, bool is_at_rest) {
  if (!chosen_.task) return;
  const bool is_due =
      repeats() && !runner_.is_busy() &&
      (!is_at_rest || microseconds_since(last_start_) > 20 * live_.microseconds().value_or(0));
  if (live_.problem.empty() && (!has_submitted_ || is_due)) {
    // A pitfall's output may change from run to run, so it is followed where that is cheap.
    constexpr std::size_t cheap_bytes = 16'000'000;
    start_run(wants_host_copies ||
              (chosen_.variant->pitfall && chosen_.task->output.bytes() < cheap_bytes));
  }
  if (live_.is_current) start_check();
}

void LiveLoop::pause() {
  if (runner_.is_busy()) has_submitted_ = false;
  runner_.cancel();
  reference_.pause();
  verdict_.pause();
}

bool LiveLoop::is_busy() const {
  return runner_.is_busy() || reference_.is_busy() || verdict_.is_busy();
}

bool LiveLoop::is_settled() const {
  // With a finding there is a verdict before the outputs have been compared.
  const bool is_comparing = verdict_.is_busy() && !verdict_.value();
  return !live_.problem.empty() ||
         (live_.is_current && live_.verdict && !reference_.is_busy() && !is_comparing);
}

void LiveLoop::start_run(bool wants_host_copy) {
  has_submitted_ = true;
  last_start_ = Clock::now();
  runner_.submit(
      [this, wants_host_copy, request = followed_](Progress& progress, const Worker::Post& post) {
        try {
          const std::shared_ptr<const Screening> screening =
              screener_.screening_of(request, progress);
          post([this, request, screening] {
            if (request != followed_) return;
            screened_ =
                std::make_shared<const Diagnosis>(request.variant, screening->findings, false, "",
                                                  request.simulation ? "" : screening->note);
          });
          post([this, result = runs_.run(request, *screening, wants_host_copy, progress)] {
            accept(result);
          });
        } catch (const Stopped& stopped) {
          // Its findings, on the lines after the first, are those of the screening.
          const std::string message = stopped.what();
          throw std::runtime_error(message.substr(0, message.find('\n')));
        } catch (const CudaError& error) {
          throw std::runtime_error(request.variant->name + " failed: " + error.what() +
                                   ". If the other CUDA variants fail too, restart kernelscope; "
                                   "those named cpu-… work meanwhile.");
        }
      },
      [this, request = followed_](const std::string& message) {
        if (request == followed_) live_.problem = message;
      });
}

void LiveLoop::accept(const Result& result) {
  const Request& request = result.request();
  if (request.task->filter != chosen_.filter || request.task->input != chosen_.input) return;
  const bool is_first = !live_.result || live_.result->request() != request;
  live_.result = std::make_shared<const Result>(result);
  if (!result.microseconds) return;

  const bool is_change =
      live_.times.empty() || std::pair(request.variant, request.block) != last_timed_;
  last_timed_ = {request.variant, request.block};
  live_.times.push_back({*result.microseconds, is_first,
                         is_change ? variant_text(*request.variant, request.block) : ""});
  constexpr std::size_t kept_times = 360;
  if (live_.times.size() > kept_times) live_.times.pop_front();
}

void LiveLoop::start_check() {
  if (live_.result->diagnosis->is_stopped) return;
  if (!checks_ && (chosen_.view != "difference" || chosen_.against != &chosen_.filter->reference()))
    return;
  if (!reference_.value() && !reference_.is_busy() &&
      chosen_.variant == &chosen_.filter->reference())
    take(followed_, {chosen_.task, live_.result->output, live_.result->microseconds.value_or(0)});
  if (!reference_.value()) {
    reference_.start_when_idle([device_choice = chosen_.device_choice](const auto& job) {
      return compute_reference(job.key.task, job.progress, device_choice);
    });
    return;
  }
  if (!checks_) return;
  verdict_.start_when_idle([expected = reference_.value()->output](const auto& job) {
    const SharedImage& output = job.key.image;
    const Verdict latest =
        compare(*job.key.request.task, *expected, *output, job.key.request.leniency());
    if (!job.before) return Checked{latest, output};
    const bool has_changed = !are_identical(*job.before->output, *output);
    return Checked{over_all_runs(job.before->verdict, latest, has_changed), output};
  });
}

}  // namespace ks
