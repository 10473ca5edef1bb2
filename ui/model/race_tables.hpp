#pragma once

#include <string>
#include <vector>

#include "gpu/bench/comparison.hpp"

// Results as tables of text, which the window, the terminal and Markdown all show.
namespace ks {

struct Table {
  struct Column {
    std::string title;
    bool is_number = true;
    std::string help;
  };
  enum class Mood : u8 { plain, quiet, good, bad };
  struct Row {
    std::vector<std::string> cells;
    Mood mood = Mood::plain;
    const RaceRow* source = nullptr;  // in the race that the table was made from
  };

  std::vector<Column> columns;
  std::vector<Row> rows;
};

// "1", "=2" for a tie, or nothing.
std::string rank_text(const Race& race, const RaceRow& row);
// "matches", or "differs (pitfall)".
std::string verdict_text(const RaceRow& row);

// The named variant if it was timed, else the race's first plain variant. Null if nothing was.
const RaceRow* baseline_of(const Race& race, std::string_view wanted);

// For a race of a user's filter.
std::string reference_sentence(const Conditions& conditions);
// What was measured on what, and the limits: a few lines.
std::vector<std::string> race_heading(const Race& race);

Table results_table(const Race& race, std::string_view baseline);
Table facts_table(const Race& race);
// A row for each value, a column for each variant.
Table sweep_table(const Races& sweep);
std::vector<std::string> crossover_sentences(const Races& sweep);
Table comparison_table(const std::vector<RowChange>& changes, const std::string& old_title,
                       const std::string& new_title);

// From the host's memory to the screen in the window, and back to the host's memory in `bench`.
struct Stages {
  double upload = 0;
  double kernel = 0;
  double handover = 0;
  double drawing = 0;

  [[nodiscard]] double total() const { return upload + kernel + handover + drawing; }
};

Stages stages_of(const Race& race, const RaceRow& row);
// Quickest first.
Table stages_table(const Race& race);

}  // namespace ks
