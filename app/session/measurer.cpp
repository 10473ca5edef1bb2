#include "app/session/measurer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "gpu/bench/block_search.hpp"
#include "gpu/bench/budgeted_benchmark.hpp"
#include "gpu/bench/estimates.hpp"
#include "gpu/run/conversion.hpp"
#include "gpu/user/user_kernel.hpp"
#include "ui/model/words.hpp"

namespace ks {
namespace {

std::string best_block_text(const Benchmark& final, const Variant& variant) {
  const BenchmarkRow& best = final.rows.front();
  if (variant.user != nullptr) {
    return fmt::format("The best setting, at {}, which the menu above the source can copy:\n{}",
                       time_text(best.time.median),
                       variant.user->lines_to_paste(variant, best.block.value_or(Block{})));
  }
  std::string text =
      fmt::format("{} is the fastest block, at {}", block_text(best.block.value_or(Block{})),
                  time_text(best.time.median));
  for (const BenchmarkRow& row : final.rows) {
    if (row.block != variant.blocks.preferred || &row == &best || !row.is_timed()) continue;
    text += fmt::format("; the default, {}, {} {}", block_text(variant.blocks.preferred),
                        row.rank == best.rank ? "ties with it at" : "takes",
                        time_text(row.time.median));
  }
  return text + '.';
}

std::vector<Entry> entries_for(Measurement kind, const Chosen& chosen, const BenchmarkPlan& plan) {
  std::vector<Entry> entries;
  for (const Entry& entry : entries_of(chosen.variants, *chosen.machine, chosen.device_choice)) {
    const Variant& variant = *entry.variant;
    const bool has_no_curve =
        kind == Measurement::sweep && chosen.device_choice.is_simulated(variant);
    if (!plan.left_out.contains(&variant) && !has_no_curve)
      entries.push_back({&variant, chosen.block_of(variant)});
  }
  return entries;
}

}  // namespace

// One measurement, with its own copy of what it needs of the scene. It runs on the worker's thread,
// so only its replies may touch the owner.
struct Measurer::Job {
  Measurer& owner;
  edit::Measure what;
  Subject subject;
  Chosen chosen;
  const Machine* machine;
  SharedInput input;  // as it was opened, which the settings and the axes are for
  std::vector<Entry> entries;
  BenchmarkOptions options;
  Reference known;
  std::optional<VariantEstimates> estimates;  // if they are known already
  std::optional<Benchmark> all_blocks;        // likewise
  bool is_quick = false;

  void publish(Measured Measurements::* slot, Benchmarks benchmarks, const Worker::Post& post) {
    post([&to = owner, slot,
          it = Measured{chosen.task, chosen.device_choice, options.cache, std::move(benchmarks),
                        is_quick}] {
      if (it.task->filter != to.chosen_.filter || it.device_choice != to.chosen_.device_choice)
        return;
      to.state_.*slot = it;
      if (slot != &Measurements::benchmark) return;
      for (const BenchmarkRow& row : it.benchmarks.front().rows_and_estimates()) {
        if (row.figure() || row.verdict.outcome == Outcome::failed)
          to.state_.last_rows[row.variant] = row;
      }
    });
  }

  Reference reference(const Progress& progress, const Worker::Post& post) {
    if (known.task == chosen.task) return known;
    // Simulated rows run a user's reference themselves, on the cases that they can afford.
    if (chosen.device_choice.simulates && chosen.task->filter->own_reference != nullptr)
      return {chosen.task};
    Progress before_the_benchmark(&progress);
    Reference found = compute_reference(chosen.task, before_the_benchmark);
    post([&to = owner, request = chosen.request(), found] { to.live_.take(request, found); });
    return found;
  }

  void estimate(Progress& progress, const Worker::Post& post) {
    if (estimates) return;
    const Benchmark none{.conditions = conditions_of(*chosen.task, nullptr), .is_complete = false};
    estimates =
        estimate_entries(chosen.task, entries, chosen.device_choice.gpu(), Cache::warm, progress,
                         [&](const VariantEstimates& so_far) {
                           publish(&Measurements::benchmark, {with_estimates(none, so_far)}, post);
                         });
    post([&to = owner, of = subject, all = estimates] {
      if (of == to.subject_) to.estimates_ = all;
    });
  }

  // What needs neither the reference nor idle cores: the estimates, or the GPU's unchecked times.
  void preview(Progress& progress, const Worker::Post& post) {
    if (chosen.device_choice.simulates) {
      estimate(progress, post);
    } else if (!entries.empty()) {
      Benchmark result = run_benchmark(*machine, {chosen.task}, entries, options, progress);
      result.is_complete = false;
      publish(&Measurements::benchmark, {result}, post);
    }
  }

  void benchmark(Progress& progress, const Worker::Post& post) {
    if (chosen.device_choice.simulates) estimate(progress, post);
    options.on_progress = [&](const Benchmark& it) {
      publish(&Measurements::benchmark,
              {with_estimates(it, estimates.value_or(VariantEstimates{}))}, post);
    };
    const Benchmark result =
        options.reference_seconds == 0
            ? BudgetedBenchmark(chosen.task, entries, options, progress).run(*machine, progress)
            : run_benchmark(*machine, reference(progress, post), entries, options, progress);
    options.on_progress(result);
    if (!estimates) {
      // With a GPU they are wanted for their findings, which mark the rows.
      estimates = estimate_entries(chosen.task, entries, chosen.device_choice.gpu(), result.cache,
                                   progress, [&](const VariantEstimates& so_far) {
                                     publish(&Measurements::benchmark,
                                             {with_estimates(result, so_far)}, post);
                                   });
      options.on_progress(result);
    }
    if (is_quick) return;
    post([&to = owner, task = chosen.task] {
      to.wants_display_times_ = task == to.chosen_.task && !to.state_.benchmark.benchmarks.empty();
    });
  }

  void search_blocks(Progress& progress, const Worker::Post& post) {
    const Variant& variant = *chosen.variant;
    const bool picks_best = what.kind == Measurement::best_block;
    const Reference expected = reference(progress, post);
    if (!all_blocks) {
      BenchmarkOptions brief = options;
      brief.checks = 1;
      brief.on_progress = [&](const Benchmark& it) {
        publish(&Measurements::block_benchmark, {it}, post);
      };
      progress.enter_stage(0, picks_best ? 2 : 1);
      all_blocks = run_benchmark(*machine, expected, every_block(variant), brief, progress);
      brief.on_progress(*all_blocks);
      progress.enter_stage(1, 2);
    }
    if (!picks_best) return;
    const auto best = best_block(*machine, expected, variant, *all_blocks, options, progress);
    if (!best) throw Refusal(variant.name + " has no block with which it can be ranked");
    post([&to = owner, &variant, winner = best->winner,
          text = best_block_text(best->leaders, *best->winner.variant)] {
      if (to.chosen_.variant != &variant) return;
      to.ask_for_(edit::ChooseVariant{winner.variant});
      to.ask_for_(edit::ChooseBlock{winner.block});
      to.messenger_.say(text);
    });
  }

  void sweep(Progress& progress, const Worker::Post& post) {
    std::vector variants{chosen.variant};
    std::ranges::transform(entries, std::back_inserter(variants), &Entry::variant);
    const Filter filter = converting_for(*chosen.task->filter, variants);
    const auto [axis, values] = parse_axis(chosen.axes, what.axis);
    run_sweep(*machine, {&filter, input, chosen.settings}, axis, values, entries, options, progress,
              [&](Benchmarks benchmarks) {
                benchmarks.back().is_complete = benchmarks.size() == values.size();
                publish(&Measurements::sweep, std::move(benchmarks), post);
              });
  }
};

void Measurer::follow() {
  if (std::exchange(filter_, chosen_.filter) != chosen_.filter) start_over(state_.plan.cache);
  const Subject now{chosen_.task, entries_for(Measurement::benchmark, chosen_, state_.plan),
                    chosen_.device_choice, state_.plan.cache};
  if (const Live& live = scene_.live; live.is_current && live.verdict && now == subject_) {
    state_.live_mistakes.erase(chosen_.variant->name);
    if (live.differs()) state_.live_mistakes[chosen_.variant->name] = *live.verdict;
  }
  if (now == subject_) return;
  const bool is_elsewhere = now.device_choice != subject_.device_choice;
  if (now.task != subject_.task) state_.live_mistakes.clear();
  if (is_elsewhere) state_.last_rows.clear();
  if (is_elsewhere || now.task != subject_.task || !state_.under_way) stop();
  subject_ = now;
  changed_ = Clock::now();
  filling_ = Filling::nothing;
  estimates_.reset();
}

void Measurer::start_over(Cache cache) {
  stop();
  state_.benchmark = state_.block_benchmark = state_.sweep = {};
  state_.last_rows.clear();
  state_.plan.cache = cache;
  filling_ = Filling::nothing;
}

void Measurer::apply(const edit::Measure& what) {
  const bool starts = !state_.under_way && chosen_.task;
  stop();
  if (!starts) return;
  asked_ = what;
  state_.under_way = what.kind;
  state_.progress = 0;
  state_.is_filling = false;
}

Measurer::Job Measurer::job_for(const edit::Measure& what) {
  Job job{.owner = *this,
          .what = what,
          .subject = subject_,
          .chosen = chosen_,
          .machine = chosen_.machine,
          .input = scene_.stepped.output,
          .entries = entries_for(what.kind, chosen_, state_.plan),
          .options = BenchmarkOptions{.cache = state_.plan.cache,
                                      .budget_seconds = state_.plan.budget_seconds,
                                      .device_choice = chosen_.device_choice},
          .known = live_.checks() ? scene_.live.reference : Reference{chosen_.task},
          .estimates = estimates_};
  if (!live_.checks()) job.options.reference_seconds = 0;
  return job;
}

Measurer::Job Measurer::quick_job() {
  constexpr double quick_seconds = 0.4;
  Job job = job_for({});
  job.is_quick = true;
  job.machine = &background_;
  job.options.budget_seconds = std::min(job.options.budget_seconds, quick_seconds);
  job.options.checks = 2;
  // Beside a slow reference, the CPU's other plain loops would hold up all the figures.
  const Filter& filter = *chosen_.filter;
  const bool is_slow = job.known.microseconds > slow_run_microseconds;
  std::erase_if(job.entries, [&](const Entry& entry) {
    if (entry.variant->backend != Backend::cpu) return false;
    return filling_ == Filling::preview || (is_slow && entry.variant != &filter.reference() &&
                                            entry.variant != &filter.fastest(Backend::cpu));
  });
  // A kernel that has faulted or hung on the GPU goes there again only when the user asks.
  for (const Entry& entry : job.entries) {
    const auto last = state_.last_rows.find(entry.variant->name);
    const Verdict before = last != state_.last_rows.end() ? last->second.verdict : Verdict{};
    job.options.failures.push_back(entry.variant == live_.failed_variant() ? scene_.live.problem
                                   : before.outcome == Outcome::failed && before.findings.empty()
                                       ? before.reason
                                       : "");
  }
  return job;
}

void Measurer::fill_in(bool is_shown, bool is_quiet) {
  const bool is_wanted = is_shown && state_.plan.is_automatic && subject_.task &&
                         !subject_.entries.empty() && !scene_.input.is_playing;
  if (!is_wanted || (!is_quiet && filling_ == Filling::everything)) stop();
  state_.is_filling = is_wanted && (filling_ != Filling::everything || is_busy());
  // A slider that is still moving has the machine to itself.
  constexpr std::chrono::milliseconds rest(200);
  if (!state_.is_filling || is_busy() || Clock::now() - changed_ < rest) return;
  const Live& live = scene_.live;
  if (is_quiet) {
    filling_ = Filling::everything;
    worker_.submit(std::bind_front(&Job::benchmark, quick_job()));
  } else if (filling_ == Filling::nothing &&
             (live.is_current || (chosen_.device_choice.simulates && live.run_progress))) {
    filling_ = Filling::preview;
    worker_.submit(std::bind_front(&Job::preview, quick_job()));
  }
}

void Measurer::advance() {
  if (!asked_ || worker_.is_busy()) return;
  Job job = job_for(*std::exchange(asked_, std::nullopt));
  const Measurement kind = job.what.kind;
  if (kind == Measurement::best_block && state_.is_current(kind, chosen_) &&
      state_.block_benchmark.benchmarks.front().is_complete)
    job.all_blocks = state_.block_benchmark.benchmarks.front();
  const auto measure = kind == Measurement::benchmark ? &Job::benchmark
                       : kind == Measurement::sweep   ? &Job::sweep
                                                      : &Job::search_blocks;
  if (job.entries.empty() && measure != &Job::search_blocks) {
    messenger_.warn(kind == Measurement::sweep && chosen_.device_choice.simulates
                        ? "A sweep needs times, and simulated variants have none: tick another in "
                          "the timings' Options."
                        : "Tick a variant in the timings' Options first.");
  } else if (kind == Measurement::best_block && chosen_.is_simulated()) {
    messenger_.warn("The best block is the fastest, and a simulated run has no time.");
  } else {
    if (kind == Measurement::benchmark) filling_ = Filling::everything;
    worker_.submit(std::bind_front(measure, std::move(job)));
  }
}

void Measurer::stop() {
  if (!state_.under_way && is_busy()) filling_ = Filling::nothing;
  asked_.reset();
  wants_display_times_ = false;
  worker_.cancel();
}

void Measurer::collect() {
  worker_.deliver();
  if (const std::optional<double> progress = worker_.progress())
    state_.progress = std::max(state_.progress, *progress);
  if (!asked_ && !wants_display_times_ && !worker_.is_busy()) state_.under_way.reset();
}

void Measurer::finish_with(const DisplayTimes& times) {
  if (std::exchange(wants_display_times_, false))
    state_.benchmark.benchmarks.front().display = times;
}

}  // namespace ks
