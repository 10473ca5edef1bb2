#include "app/commands/race_report.hpp"

#include <format>

#include "app/commands/json.hpp"
#include "gpu/cpu/tiles.hpp"

namespace ks {
namespace {

const Card* card_of(const Race& race, const Machine& machine) {
  return race.used_card ? machine.card.get() : nullptr;
}

std::string block_text(const RaceRow& row) {
  return row.variant->has_block() ? size_text(row.block) : "";
}

Json time_json(const Summary& time, double Summary::* figure) {
  return time.count == 0 ? Json() : Json(time.*figure);
}

Json row_json(const RaceRow& row) {
  return {{"variant", row.variant->name},
          {"backend", name_of(row.variant->backend)},
          {"pitfall", row.variant->pitfall},
          {"block", row.variant->has_block() ? Json(block_text(row)) : Json()},
          {"verdict", name_of(row.verdict.outcome)},
          {"reason", row.verdict.reason},
          {"median_us", time_json(row.time, &Summary::median)},
          {"lower_quartile_us", time_json(row.time, &Summary::lower_quartile)},
          {"upper_quartile_us", time_json(row.time, &Summary::upper_quartile)},
          {"count", row.time.count},
          {"cache", name_of(row.cache)}};
}

}  // namespace

std::string race_table(const Race& race, const Machine& machine) {
  const Task& task = *race.task;
  const Card* card = card_of(race, machine);
  std::string text =
      std::format("{} on {} ({})\n", task.filter->name, task.input->name, shape_text(*task.input));
  if (!task.input->is_series()) {
    for (const Param& param : task.filter->params)
      text += std::format("{}={} ", param.key, value_text(task.settings.at(param.key)));
    text.back() = '\n';
  }
  if (card != nullptr) {
    text +=
        std::format("{}, {} cache: copy {}, empty launch {}\n", card->name(), name_of(race.cache),
                    time_text(race.copy.median), time_text(race.empty.median));
  }
  if (race.host_copy.count > 0) {
    text += std::format("{}, warm cache: memcpy {}\n", cpu_description(),
                        time_text(race.host_copy.median));
  }

  text +=
      std::format("\n{:<20}{:>10}{:>11}{:>9}  verdict\n", "variant", "block", "median", "spread");
  for (const RaceRow& row : race.rows) {
    text += std::format("{:<20}{:>10}{:>11}{:>9}  {}{}{}{}\n", row.variant->name, block_text(row),
                        row.time.count > 0 ? time_text(row.time.median) : "",
                        row.time.count > 2 ? std::format("{:.1f}%", 100 * row.time.spread()) : "",
                        name_of(row.verdict.outcome), row.variant->pitfall ? " (pitfall)" : "",
                        row.verdict.reason.empty() ? "" : ": ", row.verdict.reason);
  }
  return text;
}

std::string race_json(const Race& race, const Machine& machine) {
  const Task& task = *race.task;
  const Card* card = card_of(race, machine);
  Json report{{"format", 1},
              {"device",
               {{"name", card != nullptr ? card->name() : cpu_description()},
                {"backend", name_of(card != nullptr ? Backend::cuda : Backend::cpu)},
                {"cpu", cpu_description()}}},
              {"filter", task.filter->name},
              {"input", {{"name", task.input->name}, {"shape", shape_text(*task.input)}}},
              {"params", Json::object()},
              {"cache", name_of(race.cache)},
              {"copy_us", time_json(race.copy, &Summary::median)},
              {"empty_us", time_json(race.empty, &Summary::median)},
              {"memcpy_us", time_json(race.host_copy, &Summary::median)},
              {"results", Json::array()}};
  for (const Param& param : task.filter->params)
    report["params"][param.key] = value_json(param, task.settings.at(param.key));
  for (const RaceRow& row : race.rows) report["results"].push_back(row_json(row));
  return json_text(report);
}

std::string race_csv(const Race& race) {
  std::string text =
      "variant,block,verdict,median_us,lower_quartile_us,upper_quartile_us,count,cache\n";
  for (const RaceRow& row : race.rows) {
    const Summary& time = row.time;
    text += std::format("{},{},{},{},{},{}\n", row.variant->name, block_text(row),
                        name_of(row.verdict.outcome),
                        time.count == 0 ? ",,"
                                        : std::format("{:.3f},{:.3f},{:.3f}", time.median,
                                                      time.lower_quartile, time.upper_quartile),
                        time.count, name_of(row.cache));
  }
  return text;
}

}  // namespace ks
