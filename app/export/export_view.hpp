#pragma once

#include "app/export/export_job.hpp"
#include "app/export/view_picture.hpp"

namespace ks {

// Writes the job's view of one slice to its output, as a PNG.
void write_view(const ExportJob& job, const ViewSubject& subject, const Machine& machine,
                Progress& progress);

}  // namespace ks
