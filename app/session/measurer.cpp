#include "app/session/measurer.hpp"

#include <format>
#include <utility>

#include "gpu/measure/block_search.hpp"
#include "gpu/user/user_kernel.hpp"
#include "ui/style/widgets.hpp"

namespace ks {

// All that the worker needs of the scene, which it must not touch.
struct Measurer::Order {
  edit::Measure what;
  const Machine* machine = nullptr;
  Request request;
  Settings settings;
  std::vector<Entry> entries;
  std::vector<Axis> axes;
  RaceOptions options;
  Reference known;
  std::optional<Race> survey;  // of the blocks, if it is current
};

namespace {

std::string best_block_text(const Race& final, const Variant& variant) {
  const RaceRow& best = final.rows.front();
  if (variant.user != nullptr) {
    return std::format("The best setting, at {}, which the source tab can copy:\n{}",
                       time_text(best.time.median),
                       variant.user->lines_to_paste(variant, best.block.value_or(Block{})));
  }
  std::string text =
      std::format("{} is the fastest block, at {}", block_text(best.block.value_or(Block{})),
                  time_text(best.time.median));
  for (const RaceRow& row : final.rows) {
    if (row.block != variant.blocks.preferred || &row == &best || !row.is_timed()) continue;
    text += std::format("; the default, {}, {} {}", block_text(variant.blocks.preferred),
                        row.rank == best.rank ? "ties with it at" : "takes",
                        time_text(row.time.median));
  }
  return text + '.';
}

}  // namespace

void Measurer::ask(const edit::Measure& what) {
  asked_ = what;
  scene_.measuring = what.kind;
  scene_.measuring_progress = 0;
}

void Measurer::advance(const Reference& known) {
  if (!asked_ || worker_.is_busy()) return;
  Order order{.what = *asked_,
              .machine = scene_.machine,
              .request = scene_.request(),
              .settings = scene_.settings,
              .axes = scene_.axes,
              .options = {scene_.plan.cache, scene_.plan.budget_seconds},
              .known = known};
  asked_.reset();
  for (const Entry& entry : entries_of(scene_.variants(), *scene_.machine)) {
    const Variant& variant = *entry.variant;
    const bool is_rival =
        variant.user != nullptr || variant.name == "tuned" || variant.name == "npp";
    if (!scene_.plan.left_out.contains(&variant) && (is_rival || !order.what.is_quick))
      order.entries.push_back({&variant, scene_.block_of(variant)});
  }
  if (order.what.is_quick) {
    if (order.entries.empty()) return;
    order.options.budget_seconds = 0.3;
  }
  const Measurement kind = order.what.kind;
  if (kind == Measurement::best_block && scene_.is_current(kind) &&
      scene_.block_race.races.front().is_complete)
    order.survey = scene_.block_race.races.front();
  const auto measure = kind == Measurement::race    ? &Measurer::race
                       : kind == Measurement::sweep ? &Measurer::sweep
                                                    : &Measurer::search_blocks;
  if (order.entries.empty() && measure != &Measurer::search_blocks) {
    listener_.notify("Tick a variant in the race first.", true);
    return;
  }
  worker_.submit(std::bind_front(measure, this, std::move(order)),
                 [this](const std::string& message) { listener_.notify(message, true); });
}

void Measurer::stop() {
  asked_.reset();
  wants_display_times_ = false;
  worker_.cancel();
}

void Measurer::collect() {
  worker_.deliver();
  if (const std::optional<double> progress = worker_.progress())
    scene_.measuring_progress = std::max(scene_.measuring_progress, *progress);
  if (!asked_ && !wants_display_times_ && !worker_.is_busy()) scene_.measuring.reset();
}

void Measurer::finish_with(const DisplayTimes& times) {
  if (std::exchange(wants_display_times_, false)) scene_.race.races.front().display = times;
}

void Measurer::publish(const Order& order, Measured Scene::* slot, Races races,
                       const Worker::Post& post) {
  post(
      [this, slot, measured = Measured{order.request.task, order.options.cache, std::move(races)}] {
        if (measured.task->filter == scene_.filter) scene_.*slot = measured;
      });
}

Reference Measurer::reference_for(const Order& order, Progress& progress,
                                  const Worker::Post& post) {
  if (order.known.task == order.request.task) return order.known;
  Progress before_the_race(&progress);
  Reference reference = compute_reference(order.request.task, before_the_race);
  post([this, reference] { listener_.on_reference(reference); });
  return reference;
}

void Measurer::race(const Order& order, Progress& progress, const Worker::Post& post) {
  RaceOptions options = order.options;
  options.on_progress = [&](const Race& race) { publish(order, &Scene::race, {race}, post); };
  options.on_progress(run_race(*order.machine, reference_for(order, progress, post), order.entries,
                               options, progress));
  post([this, task = order.request.task] { wants_display_times_ = task == scene_.task; });
}

void Measurer::search_blocks(const Order& order, Progress& progress, const Worker::Post& post) {
  const Variant& variant = *order.request.variant;
  const bool picks_best = order.what.kind == Measurement::best_block;
  const Reference reference = reference_for(order, progress, post);
  std::optional<Race> survey = order.survey;
  if (!survey) {
    RaceOptions options = order.options;
    options.checks = 1;
    options.on_progress = [&](const Race& race) {
      publish(order, &Scene::block_race, {race}, post);
    };
    progress.enter_stage(0, picks_best ? 2 : 1);
    options.on_progress(survey.emplace(
        run_race(*order.machine, reference, every_block(variant), options, progress)));
    progress.enter_stage(1, 2);
  }
  if (!picks_best) return;
  const Race final = run_race(*order.machine, reference, leading_blocks(variant, *survey),
                              order.options, progress);
  const std::optional<Entry> best = winner_of(variant, final);
  if (!best) throw Refusal(variant.name + " has no block with which it can be ranked");
  post([this, &variant, winner = *best, text = best_block_text(final, *best->variant)] {
    if (scene_.variant != &variant) return;
    listener_.on_best_block(winner);
    listener_.notify(text, false);
  });
}

void Measurer::sweep(const Order& order, Progress& progress, const Worker::Post& post) {
  const Task& task = *order.request.task;
  const auto [axis, values] = parse_axis(order.axes, order.what.axis);
  run_sweep(*order.machine, {task.filter, task.input, order.settings}, axis, values, order.entries,
            order.options, progress, [&](Races races) {
              races.back().is_complete = races.size() == values.size();
              publish(order, &Scene::sweep, std::move(races), post);
            });
}

}  // namespace ks
