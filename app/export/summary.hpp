#pragma once

#include "app/export/export_job.hpp"

namespace ks {

// One input of `apply --each`.
struct SummaryRow {
  std::string name;
  int slices = 0;
  ExportReport report;
  std::string error;  // why it failed, or why its result cannot be trusted
};

// Lines of summary.csv, with their ends.
std::string summary_header();
std::string summary_line(const SummaryRow& row);

}  // namespace ks
