#include <algorithm>
#include <cmath>
#include <format>
#include <iomanip>
#include <sstream>

#include "app/export/race_text.hpp"
#include "app/formats/formats.hpp"
#include "ui/model/race_tables.hpp"

namespace ks {
namespace {

std::string measured_cells(const Race& race, const RaceRow& row) {
  const Summary& time = row.time;
  const auto timed = [&](int decimals, double value) {
    return row.is_timed() && std::isfinite(value) ? std::format("{:.{}f}", value, decimals) : "";
  };
  const auto rate = [&](u64 amount) {
    return timed(0, 1e6 * static_cast<double>(amount) / time.median);
  };
  return std::format("{},{},{},{},{},{},{},{},{},{},{},{}", csv_cell(row.variant),
                     row.block ? size_text(*row.block) : "", name_of(row.verdict.outcome),
                     timed(3, time.median), timed(3, time.lower_quartile),
                     timed(3, time.upper_quartile), time.count, name_of(row.cache),
                     row.rank > 0 ? std::to_string(row.rank) : "", rate(race.conditions.outputs),
                     rate(race.conditions.bytes), timed(3, time.median / race.limit_for(row)));
}

std::string estimate_cells(const RaceRow& row) {
  if (!row.estimate) return ",,,";
  return std::format(",{:.3f},{},{:.3f}", row.estimate->microseconds,
                     csv_cell(row.estimate->limiter), row.estimate->limiter_microseconds);
}

std::vector<std::string> remarks_on(const Race& race) {
  std::vector<std::string> lines;
  for (const RaceRow& row : race.rows) {
    const auto add = [&](const std::string& reason) {
      const std::string line =
          std::format("{} {}: {}", row.variant, name_of(row.verdict.outcome), reason);
      if (!reason.empty() && std::ranges::count(lines, line) == 0) lines.push_back(line);
    };
    add(row.verdict.reason);
    for (const Finding& finding : row.verdict.findings) add(finding_text(finding));
  }
  if (!race.is_complete) lines.emplace_back("The race was stopped early.");
  lines.insert(lines.end(), race.warnings.begin(), race.warnings.end());
  return lines;
}

void add_sweep(const Races& sweep, Report& report) {
  const Race& first = sweep.front();
  report.add({std::format("{} on {} against {}, on {}", first.conditions.filter,
                          first.conditions.input_name, first.axis, first.conditions.device())});
  report.add(sweep_table(sweep));
  report.add(crossover_sentences(sweep));
  std::vector<std::string> remarks;
  std::string cold;
  for (const Race& race : sweep) {
    const std::string value = number_text(race.axis_value);
    if (race.cache == Cache::cold) cold += (cold.empty() ? "" : ", ") + value;
    for (const std::string& line : remarks_on(race))
      remarks.push_back(std::format("At {}: {}", value, line));
  }
  if (first.used_card()) {
    remarks.push_back(cold.empty() ? "The GPU's cache was warm."
                                   : "The GPU's cache was cold at " + cold + ", else warm.");
  }
  report.add(remarks);
}

}  // namespace

std::string races_report(const Races& races, const ReportOptions& options) {
  Report report(options.as_markdown);
  const Race& race = races.front();
  if (!race.axis.empty()) {
    add_sweep(races, report);
    return report.text();
  }
  report.add(race_heading(race));
  report.add(results_table(race, options.baseline));
  report.add(remarks_on(race));
  if (options.with_facts) {
    report.add(stages_table(race));
    report.add(facts_table(race));
  }
  return report.text();
}

std::string races_csv(const Races& races) {
  const bool is_sweep = !races.front().axis.empty();
  std::string text =
      "variant,block,verdict,median_us,lower_quartile_us,upper_quartile_us,count,cache,rank,"
      "pixels_per_s,bytes_per_s,times_limit";
  const bool has_simulated = std::ranges::any_of(races, [](const Race& race) {
    return std::ranges::any_of(race.rows, &RaceRow::is_simulated);
  });
  const bool has_estimates = std::ranges::any_of(
      races.front().rows, [](const RaceRow& row) { return row.estimate.has_value(); });
  text += std::format("{}{}{}\n", is_sweep ? ",axis,value" : "",
                      has_simulated ? ",simulated,smaller_case" : "",
                      has_estimates ? ",estimate_us,limiter,limiter_us" : "");
  for (const Race& race : races) {
    for (const RaceRow& row : race.rows) {
      text += measured_cells(race, row);
      if (is_sweep) text += std::format(",{},{}", race.axis, number_text(race.axis_value));
      if (has_simulated)
        text += std::format(",{},{}", row.is_simulated, csv_cell(row.smaller_case));
      text += (has_estimates ? estimate_cells(row) : "") + '\n';
    }
  }
  return text;
}

}  // namespace ks
