#pragma once

#include "app/export/export_job.hpp"
#include "app/options/options.hpp"

namespace ks {

// Runs the job on each input by itself, into the folder that is its output. The job's other files'
// names follow each input's. Returns 1 if any input failed.
int apply_to_each(const ExportJob& pattern, const Machine& machine, const Options& options);

}  // namespace ks
