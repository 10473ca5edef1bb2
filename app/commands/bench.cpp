#include <algorithm>
#include <format>
#include <iostream>

#include "app/commands/commands.hpp"
#include "app/commands/race_report.hpp"
#include "app/commands/terminal.hpp"

namespace ks {
namespace {

std::vector<Entry> entries_for(const Choices& choices, const Options& options) {
  std::vector<Entry> named(choices.variants.size());
  std::ranges::transform(choices.variants, named.begin(), [](const Variant* variant) {
    return Entry{variant, variant->blocks.preferred};
  });
  if (named.empty()) {
    named = all_entries(*choices.filter, choices.machine);
    if (options.device.starts_with("cuda")) {
      std::erase_if(named,
                    [](const Entry& entry) { return entry.variant->backend == Backend::cpu; });
    }
    // A block that suits only some variants is a refusal in the others' rows.
    const auto suits = [&](const Entry& entry) {
      return entry.variant->blocks.allows(*choices.block) && entry.variant->has_block();
    };
    if (choices.block && std::ranges::none_of(named, suits))
      static_cast<void>(choices.block_for(choices.variant()));
  }

  std::vector<Entry> entries;
  for (const auto& [variant, preferred] : named) {
    if (options.sweep && variant->has_block()) {
      for (const Block shape : variant->blocks.shapes()) entries.push_back({variant, shape});
    } else {
      entries.push_back({variant, choices.block.value_or(preferred)});
    }
  }
  return entries;
}

void deliver(const std::string& destination, const std::string& text) {
  if (destination == "-") {
    std::cout << text;
  } else {
    replace_file(destination, [&](std::FILE* file) { write_all(file, text); });
  }
}

}  // namespace

int bench_command(const Options& options) {
  const Choices choices(options);
  if (choices.source->slice_count() > 1) {
    throw UsageError(std::format("bench takes one image or two series, not a stack of {}",
                                 choices.source->slice_count()));
  }
  choices.source->require_not_an_input(options.json);
  choices.source->require_not_an_input(options.csv);
  const std::vector<Entry> entries = entries_for(choices, options);
  if (!choices.machine.card && choices.variants.empty() && options.device == "auto") {
    std::cerr << "CUDA variants are left out: " << choices.machine.why_no_card << '\n';
  }

  const Race race = [&] {
    TerminalProgress terminal("measuring " + choices.filter->name);
    terminal.enter_part(0, 2);
    const Reference reference = compute_reference(
        plan_task(*choices.filter, choices.source->load(), choices.settings), terminal.progress());
    terminal.enter_part(1, 2);
    const RaceOptions how{options.cache == "cold" ? Cache::cold : Cache::warm,
                          options.budget_seconds};
    return run_race(choices.machine, reference, entries, how, terminal.progress());
  }();

  if (options.json != "-" && options.csv != "-") std::cout << race_table(race, choices.machine);
  if (!options.json.empty()) deliver(options.json, race_json(race, choices.machine));
  if (!options.csv.empty()) deliver(options.csv, race_csv(race));

  const bool went_wrong = std::ranges::any_of(race.rows, [](const RaceRow& row) {
    return row.verdict.outcome == Outcome::failed ||
           (row.verdict.outcome == Outcome::differs && !row.variant->pitfall);
  });
  return went_wrong ? 1 : 0;
}

}  // namespace ks
