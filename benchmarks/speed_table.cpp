// Measures every speed target and prints them as the Markdown of docs/performance.md.
#include <tbb/task_arena.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <format>
#include <iostream>

#include "app/export/race_text.hpp"
#include "app/options/choices.hpp"
#include "benchmarks/stack_rows.hpp"
#include "benchmarks/targets.hpp"
#include "gpu/cpu/tiles.hpp"
#include "gpu/filters/filters.hpp"

namespace ks {
namespace {

struct Plan {
  std::string photograph = "sample:chart:3264x2448";
  std::string only;
  bool sweep = false;
  bool details = false;
  double seconds = 1;
};

std::vector<Entry> entries_for(const Target& target, const Filter& filter, bool sweep) {
  std::vector<Entry> entries;
  const Variant& tuned = filter.fastest(target.backend);
  if (sweep) {
    for (const Block block : tuned.blocks.shapes()) entries.push_back({&tuned, block});
    return entries;
  }
  for (const Variant& variant : filter.variants) {
    const bool is_rival = target.backend == Backend::cuda
                              ? variant.backend == Backend::cuda && !variant.pitfall
                              : variant.name == target.yardstick;
    if (is_rival || &variant == &tuned) entries.push_back({&variant, variant.blocks.preferred});
  }
  return entries;
}

Race measure(const Machine& machine, const Target& target, const Plan& plan) {
  const Filter& filter = filter_named(target.filter);
  const SharedTask task =
      plan_task(filter, target.input(), settings_from(filter, target.assignments));
  Progress progress;
  // At these sizes the reference takes minutes, so results are checked against cpu-tuned.
  const Variant& checker = filter.fastest(Backend::cpu);
  const Reference expected{
      task, share(compute(machine, {task, &checker, checker.blocks.preferred}, progress))};
  return run_race(machine, expected, entries_for(target, filter, plan.sweep),
                  {target.cache, plan.seconds}, progress);
}

std::string row_text(const Target& target, const Race& race) {
  const auto first = [&](auto is_wanted) {
    const auto row = std::ranges::find_if(
        race.rows, [&](const RaceRow& each) { return is_wanted(each.variant); });
    return row == race.rows.end() || !row->may_rank() ? nullptr : &*row;
  };
  const auto time_of = [&](const std::string& variant) {
    const RaceRow* row = first([&](const std::string& name) { return name == variant; });
    if (row == nullptr)
      throw std::runtime_error(variant + " did not give the right result on " + target.work);
    return row->time.median;
  };
  const double ours = time_of(filter_named(target.filter).fastest(target.backend).name);
  const bool is_limit =
      target.yardstick == "copy" || target.yardstick == "empty" || target.yardstick == "memcpy";
  const double theirs = !is_limit                     ? time_of(target.yardstick)
                        : target.yardstick == "empty" ? race.empty.median
                                                      : race.copy.median;
  const double ratio = is_limit ? ours / theirs : theirs / ours;
  std::string text = std::format(
      "| {} | {} | {} | {} {} | {} {}× | {:.2f}× | {} |", target.filter, target.work,
      time_text(ours), target.yardstick, time_text(theirs), is_limit ? "≤" : "≥", target.bound,
      ratio, (is_limit ? ratio <= target.bound : ratio >= target.bound) ? "met" : "**missed**");
  if (target.backend == Backend::cpu) return text;
  const RaceRow* plain =
      first([](const std::string& name) { return name != "tuned" && name != "npp"; });
  const RaceRow* npp = first([](const std::string& name) { return name == "npp"; });
  return text +
         std::format(" {} | {} |",
                     plain != nullptr ? plain->variant + ' ' + time_text(plain->time.median) : "",
                     npp != nullptr ? time_text(npp->time.median) : "");
}

void print_table(const Machine& machine, const std::vector<Target>& targets, Backend backend,
                 const Plan& plan) {
  const bool on_card = backend == Backend::cuda;
  std::string heading = std::format(
      "\n{}\n\n| filter | work | {} | beside | target | measured | "
      "|{}\n|---|---|---|---|---|---|---|{}\n",
      on_card ? machine.card->name() : cpu_description(), on_card ? "tuned" : "cpu-tuned",
      on_card ? " best plain variant | npp |" : "", on_card ? "---|---|" : "");
  for (const Target& target : targets) {
    const std::string label =
        std::format("{} {} {}", name_of(target.backend), target.filter, target.work);
    if (target.backend != backend || label.find(plan.only) == std::string::npos) continue;
    const Race race = measure(machine, target, plan);
    std::cout << std::exchange(heading, "");
    if (plan.sweep || plan.details) std::cout << races_report({race}, {});
    if (!plan.sweep) std::cout << row_text(target, race);
    std::cout << '\n' << std::flush;
  }
  if (!on_card) return;
  for (const StackTarget& target : stack_targets()) {
    if (std::format("cuda {} {}", target.filter, target.work).find(plan.only) == std::string::npos)
      continue;
    std::cout << std::exchange(heading, "") << stack_rows(machine, target, plan.sweep)
              << std::flush;
  }
}

int run(int argc, char** argv) {
  Plan plan;
  CLI::App app("Measures each speed target.", "speed-table");
  app.add_option("PHOTOGRAPH", plan.photograph,
                 "An 8-bit photograph; without one, a generated chart stands in");
  app.add_option("--only", plan.only,
                 "Only the rows with this text, such as 'cuda sobel' or 'cpu'");
  app.add_flag("--sweep", plan.sweep, "Time the tuned variant with every block instead");
  app.add_flag("--details", plan.details, "Also list every variant's time");
  app.add_option("--seconds", plan.seconds, "The budget for each row");
  CLI11_PARSE(app, argc, argv);

  const SharedInput photograph = Source({plan.photograph}).load();
  if (photograph->grey->type() != SampleType::u8)
    throw UsageError("the photograph must have 8-bit samples");
  const Machine machine = find_card(0);
  const auto targets = speed_targets(
      photograph, machine.card && machine.card->name().find("H200") != std::string::npos);
  std::cout << "Photograph: " << photograph->name << '\n';
  if (machine.card) {
    print_table(machine, targets, Backend::cuda, plan);
  } else {
    std::cerr << "The card's rows are left out: " << machine.why_no_card << '\n';
  }
  tbb::task_arena(2).execute([&] { print_table(machine, targets, Backend::cpu, plan); });
  return 0;
}

}  // namespace
}  // namespace ks

int main(int argc, char** argv) {
  try {
    return ks::run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "speed-table: " << error.what() << '\n';
    return 1;
  }
}
