#pragma once

#include "app/export/export_job.hpp"
#include "app/session/inputs.hpp"

namespace ks {

// Runs the window's exports in the background, one at a time.
class Exporter {
 public:
  Exporter(std::optional<double>& progress, const Scene& scene, const Opened& opened,
           const Machine& background, Messenger& messenger)
      : progress_(progress),
        chosen_(scene.chosen),
        correcting_(scene.correcting),
        kernels_(scene.kernels),
        opened_(opened),
        background_(background),
        messenger_(messenger) {}

  void collect();
  [[nodiscard]] bool is_busy() const { return worker_.is_busy(); }
  [[nodiscard]] ExportJob job_for(const edit::Export& to) const;

  void apply(const edit::Export& to);
  void apply(edit::StopExport);

 private:
  std::optional<double>& progress_;
  const Chosen& chosen_;
  const Correcting& correcting_;
  const Kernels& kernels_;
  const Opened& opened_;
  const Machine& background_;
  Messenger& messenger_;
  Worker worker_;
};

}  // namespace ks
