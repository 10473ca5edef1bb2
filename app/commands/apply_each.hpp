#pragma once

#include "app/export/export_job.hpp"
#include "app/options/choices.hpp"

namespace ks {

// What keeps a result that was written from counting as a success; else nothing.
std::string why_untrusted(const ExportReport& report, const Variant& variant,
                          const Options& options);

// Runs the job on each input by itself, into the folder that is its output. The job's other files'
// names follow each input's. Returns 1 if any input failed.
int apply_to_each(const ExportJob& pattern, const Choices& choices, const Options& options);

}  // namespace ks
