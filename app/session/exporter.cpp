#include "app/session/exporter.hpp"

namespace ks {

void Exporter::collect() {
  worker_.deliver();
  progress_ = worker_.progress();
}

ExportJob Exporter::job_for(const edit::Export& to) const {
  ExportJob job{opened_.source(), chosen_.filter, chosen_.settings, chosen_.variant,
                chosen_.block(),  to.output,      to.picture};
  job.height_map = to.height_map;
  job.refractive_index = to.refractive_index;
  job.names_files = to.names_files;
  job.venue = chosen_.venue;
  if (!chosen_.filter->review) return job;
  job.confidence = to.confidence;
  job.corrections = correcting_.corrections;
  if (!job.corrections->empty()) job.corrections_file = correcting_.file;
  return job;
}

void Exporter::apply(const edit::Export& to) {
  if (is_busy()) {
    messenger_.warn("Another export is under way: wait for it, or stop it.");
    return;
  }
  worker_.submit(
      [this, job = job_for(to)](Progress& progress, const Worker::Post& post) mutable {
        job.scores_truth = false;
        std::string text = "saved " + std::filesystem::absolute(job.output).string();
        if (job.venue.is_simulated(*job.variant))
          text += '\n' + job.variant->name + " ran on the simulator";
        for (const std::string& note : run_export(job, background_, progress).notes)
          text += '\n' + note;
        post([this, text] { messenger_.say(text); });
      },
      messenger_.on_failure());
}

void Exporter::apply(edit::StopExport /*stop*/) {
  worker_.cancel();
  messenger_.say("The export was stopped.");
}

}  // namespace ks
