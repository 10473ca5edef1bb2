// Measures every speed target and prints them as the Markdown of docs/performance.md.
#include <tbb/task_arena.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <format>
#include <iostream>

#include "app/export/race_text.hpp"
#include "app/options/choices.hpp"
#include "benchmarks/simulator_rows.hpp"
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
  // Beside memcpy the CPU's only other variant, the reference, would take minutes to say little.
  const bool has_rivals = target.yardstick != Yardstick::memcpy;
  for (const Variant& variant : filter.variants) {
    const bool is_rival = has_rivals && variant.backend == target.backend && !variant.pitfall;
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

struct NamedTime {
  std::string name;
  double microseconds = 0;

  [[nodiscard]] std::string text() const {
    return name.empty() ? "" : name + ' ' + time_text(microseconds);
  }
};

// The fastest right variant whose name `is_wanted`; without a name if there is none.
template <class IsWanted>
NamedTime fastest_of(const Race& race, IsWanted is_wanted) {
  const auto row = std::ranges::find_if(
      race.rows, [&](const RaceRow& each) { return each.may_rank() && is_wanted(each.variant); });
  return row == race.rows.end() ? NamedTime{} : NamedTime{row->variant, row->time.median};
}

NamedTime limit_of(const Target& target, const Race& race) {
  switch (target.yardstick) {
  case Yardstick::copy: return {"copy", race.copy.median};
  case Yardstick::memcpy: return {"memcpy", race.copy.median};
  case Yardstick::empty: return {"empty", race.empty.median};
  case Yardstick::other_variant: break;
  }
  return {};
}

// A wrong variant would drop out of the ranking, and might leave a slower one beside `tuned`.
void require_right(const Target& target, const Race& race) {
  for (const RaceRow& row : race.rows) {
    if (row.may_rank() || row.verdict.outcome == Outcome::refused) continue;
    throw std::runtime_error(std::format("{} did not give the right result on {}: {}", row.variant,
                                         target.work, row.verdict.reason));
  }
}

std::string row_text(const Target& target, const Race& race) {
  require_right(target, race);
  const std::string tuned = filter_named(target.filter).fastest(target.backend).name;
  const double ours =
      fastest_of(race, [&](const auto& name) { return name == tuned; }).microseconds;
  const NamedTime other = fastest_of(race, [&](const auto& name) { return name != tuned; });
  const NamedTime limit = limit_of(target, race);

  const bool has_limit = target.yardstick != Yardstick::other_variant;
  const double ratio = has_limit ? ours / limit.microseconds : other.microseconds / ours;
  const bool is_met = has_limit ? ratio <= target.bound : ratio >= target.bound;
  const std::string outcome = std::format("{} {}× | {:.2f}× | {}", has_limit ? "≤" : "≥",
                                          target.bound, ratio, is_met ? "met" : "**missed**");
  if (target.backend == Backend::cpu) {
    return std::format("| {} | {} | {} | {} | {} |", target.filter, target.work, time_text(ours),
                       (has_limit ? limit : other).text(), outcome);
  }
  const NamedTime npp = fastest_of(race, [](const auto& name) { return name == "npp"; });
  return std::format("| {} | {}, {} | {} | {} | {} | {} | {} |", target.filter, target.work,
                     name_of(race.cache), time_text(ours), other.text(),
                     npp.name.empty() ? "" : time_text(npp.microseconds), limit.text(), outcome);
}

void print_table(const Machine& machine, const std::vector<Target>& targets, Backend backend,
                 const Plan& plan) {
  const bool on_card = backend == Backend::cuda;
  std::string heading = std::format(
      "\n{}\n\n| filter | work | {} | target | measured | |\n|---|---|---|---|---|---|---|{}\n",
      on_card ? machine.card->name() : cpu_description(),
      on_card ? "tuned | fastest other variant | npp | limit" : "cpu-tuned | beside",
      on_card ? "---|---|" : "");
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
                 "Only the rows with this text, such as 'cuda sobel', 'cpu' or 'simulator'");
  app.add_flag("--sweep", plan.sweep, "Time the tuned variant with every block instead");
  app.add_flag("--details", plan.details, "Also list every variant's time");
  app.add_option("--seconds", plan.seconds, "The budget for each row");
  CLI11_PARSE(app, argc, argv);

  const SharedInput photograph = Source({plan.photograph}).load();
  if (photograph->grey->type() != SampleType::u8)
    throw UsageError("the photograph must have 8-bit samples");
  const Machine machine = find_card(0);
  const auto targets = speed_targets(photograph);
  std::cout << "Photograph: " << photograph->name << '\n';
  if (machine.card) {
    print_table(machine, targets, Backend::cuda, plan);
  } else {
    std::cerr << "The card's rows are left out: " << machine.why_no_card << '\n';
  }
  tbb::task_arena(2).execute([&] { print_table(machine, targets, Backend::cpu, plan); });
  if (std::string_view("simulator").find(plan.only) != std::string_view::npos)
    std::cout << simulator_table(photograph);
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
