#pragma once

#include <string>

#include "app/export/report.hpp"
#include "gpu/bench/results.hpp"

// Races as text for people: terminal tables, Markdown and CSV.
namespace ks {

struct ReportOptions {
  std::string baseline;
  bool with_facts = false;
  bool as_markdown = false;
};

std::string races_report(const Races& races, const ReportOptions& options);
std::string races_csv(const Races& races);

}  // namespace ks
