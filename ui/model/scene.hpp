#pragma once

#include "ui/model/chosen.hpp"
#include "ui/model/correcting.hpp"
#include "ui/model/derived.hpp"
#include "ui/model/explained.hpp"
#include "ui/model/input_state.hpp"
#include "ui/model/kernel_file.hpp"
#include "ui/model/live.hpp"
#include "ui/model/measurements.hpp"
#include "ui/model/replay.hpp"
#include "ui/model/surfaces.hpp"

namespace ks {

struct Notice {
  std::string text;
  bool is_error = false;
  Clock::time_point posted = Clock::now();
};

// All that the interface is told. Only the class of app/session that is named beside a part may
// change that part.
struct Scene {
  InputState input;                       // Inputs
  Kernels kernels;                        // KernelLoop
  Chosen chosen;                          // Chooser
  Live live;                              // LiveLoop
  Derived derived;                        // Deriver
  Explained explained;                    // Explainer
  Correcting correcting;                  // Corrector
  Surfaces surfaces;                      // SurfaceOwner
  Measurements measurements;              // Measurer
  Replay replay;                          // Replayer
  std::optional<double> export_progress;  // Exporter
  std::optional<Notice> notice;           // Messenger
};

}  // namespace ks
