#include <algorithm>
#include <format>
#include <iostream>

#include "app/commands/commands.hpp"
#include "app/export/race_text.hpp"
#include "app/stored/race_files.hpp"
#include "ui/model/race_tables.hpp"

namespace ks {
namespace {

std::string subject_of(const Race& race) {
  return race.conditions.filter + (race.axis.empty() ? "" : " against " + race.axis);
}

// Prints the table, and returns whether anything got worse.
bool compare_one(const Race& before, const Race& after, double tolerance) {
  for (const std::string& sentence : unlike_conditions(before, after))
    std::cerr << "kernelscope: warning: " << sentence << '\n';
  if (!after.axis.empty())
    std::cout << std::format("{}={}\n", after.axis, number_text(after.axis_value));
  const std::vector<RowChange> changes = compare_races(before, after, tolerance);
  // A row that no longer runs has not been mended, and has not been shown to be as good as it was.
  bool has_lost_verdict = false;
  for (const RowChange& it : changes) {
    if (it.before == nullptr || it.after == nullptr ||
        it.after->verdict.outcome != Outcome::refused ||
        it.before->verdict.outcome == Outcome::refused)
      continue;
    has_lost_verdict = true;
    std::cerr << std::format("kernelscope: warning: {} was not checked this time: {}\n",
                             it.after->variant, it.after->verdict.reason);
  }
  std::cout << table_text(comparison_table(changes, "old", "new"), false);
  return has_lost_verdict || std::ranges::any_of(changes, &RowChange::is_regression);
}

}  // namespace

int compare_command(const Options& options) {
  const Races before = load_races(options.inputs.at(0));
  const Races after = load_races(options.inputs.at(1));
  if (subject_of(before.front()) != subject_of(after.front())) {
    throw Refusal(std::format("{} is of {} and {} of {}, which cannot be compared",
                              options.inputs[0], subject_of(before.front()), options.inputs[1],
                              subject_of(after.front())));
  }
  bool got_worse = false;
  int compared = 0;
  for (const Race& race : after) {
    const auto old = std::ranges::find(before, race.axis_value, &Race::axis_value);
    if (old == before.end()) continue;
    if (compared++ > 0) std::cout << '\n';
    got_worse |= compare_one(*old, race, options.tolerance_percent / 100);
  }
  if (compared == 0) throw Refusal("the two sweeps have no value in common");
  return got_worse && options.fail_if_slower ? 1 : 0;
}

}  // namespace ks
