#pragma once

#include "app/export/export_job.hpp"

namespace ks {

// One input of `apply --each`.
struct SummaryRow {
  std::string name;
  int slices = 0;
  ExportReport report;
  std::string error;  // if it failed, and then there is nothing else but the name
};

std::string summary_csv(const std::vector<SummaryRow>& rows);

}  // namespace ks
