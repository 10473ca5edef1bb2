#include <algorithm>
#include <cmath>
#include <format>
#include <iomanip>
#include <sstream>

#include "app/export/race_text.hpp"
#include "ui/model/race_tables.hpp"

namespace ks {
namespace {

// A file's name must not become a link, a cell's end or emphasis.
std::string markdown_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("\\`*_[]<>|~#&$").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter == '\n' || letter == '\r' ? ' ' : letter;
  }
  return escaped;
}

// A file's name must not become two cells, or a spreadsheet's formula.
std::string csv_cell(const std::string& text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? '\'' + text : text;
  if (cell.find_first_of(",;\"\r\n") == std::string::npos) return cell;
  return (std::ostringstream() << std::quoted(cell, '"', '"')).str();
}

std::string markdown_table(const Table& table) {
  std::string text = "|";
  std::string rule = "|";
  for (const Table::Column& column : table.columns) {
    text += ' ' + markdown_text(column.title) + " |";
    rule += column.is_number ? "--:|" : "---|";
  }
  text += '\n' + rule + '\n';
  for (const Table::Row& row : table.rows) {
    for (const std::string& cell : row.cells) text += "| " + markdown_text(cell) + ' ';
    text += "|\n";
  }
  return text;
}

std::string plain_table(const Table& table) {
  std::vector<std::string> lines(table.rows.size() + 1);
  for (std::size_t i = 0; const Table::Column& column : table.columns) {
    std::vector<std::string> cells{column.title};
    for (const Table::Row& row : table.rows) cells.push_back(row.cells[i]);
    std::ptrdiff_t width = 0;
    for (const std::string& cell : cells) {
      const auto starts_letter = [](char byte) { return (byte & 0xc0) != 0x80; };
      width = std::max(width, std::ranges::count_if(cell, starts_letter));
    }
    for (std::size_t line = 0; line < lines.size(); ++line) {
      lines[line] += column.is_number ? std::format("{:>{}}  ", cells[line], width)
                                      : std::format("{:<{}}  ", cells[line], width);
    }
    ++i;
  }
  std::string text;
  for (const std::string& line : lines)
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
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

// The lines and tables of a report, with a blank line between each and the next.
class Report {
 public:
  explicit Report(bool as_markdown) : as_markdown_(as_markdown) {}

  void add(const std::vector<std::string>& lines) {
    std::string part;
    for (const std::string& line : lines)
      part += (as_markdown_ ? "- " + markdown_text(line) : line) + '\n';
    append(part);
  }
  void add(const Table& table) {
    if (!table.rows.empty()) append(table_text(table, as_markdown_));
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void append(const std::string& part) {
    if (!part.empty()) text_ += (text_.empty() ? "" : "\n") + part;
  }

  bool as_markdown_;
  std::string text_;
};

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
    remarks.push_back(cold.empty() ? "The card's cache was warm."
                                   : "The card's cache was cold at " + cold + ", else warm.");
  }
  report.add(remarks);
}

}  // namespace

std::string table_text(const Table& table, bool as_markdown) {
  return as_markdown ? markdown_table(table) : plain_table(table);
}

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
  text += std::format("{}{}\n", is_sweep ? ",axis,value" : "",
                      has_simulated ? ",simulated,smaller_case" : "");
  for (const Race& race : races) {
    for (const RaceRow& row : race.rows) {
      const Summary& time = row.time;
      const auto timed = [&](int decimals, double value) {
        return row.is_timed() && std::isfinite(value) ? std::format("{:.{}f}", value, decimals)
                                                      : "";
      };
      const auto rate = [&](u64 amount) {
        return timed(0, 1e6 * static_cast<double>(amount) / time.median);
      };
      text +=
          std::format("{},{},{},{},{},{},{},{},{},{},{},{}", csv_cell(row.variant),
                      row.block ? size_text(*row.block) : "", name_of(row.verdict.outcome),
                      timed(3, time.median), timed(3, time.lower_quartile),
                      timed(3, time.upper_quartile), time.count, name_of(row.cache),
                      row.rank > 0 ? std::to_string(row.rank) : "", rate(race.conditions.outputs),
                      rate(race.conditions.bytes), timed(3, time.median / race.limit_for(row)));
      if (is_sweep) text += std::format(",{},{}", race.axis, number_text(race.axis_value));
      if (has_simulated)
        text += std::format(",{},{}", row.is_simulated, csv_cell(row.smaller_case));
      text += '\n';
    }
  }
  return text;
}

}  // namespace ks
