#pragma once

#include "app/options/choices.hpp"
#include "app/session/corrector.hpp"
#include "app/session/deriver.hpp"
#include "app/session/explainer.hpp"
#include "app/session/exporter.hpp"
#include "app/session/replayer.hpp"
#include "app/session/surface_owner.hpp"

namespace ks {

// Joins the owners of the scene's parts: it hands them the edits, and says whose work may run. It
// never waits for a kernel or a file, except for the first input.
class Session {
 public:
  // What the interface needs beyond the usual.
  struct Needs {
    bool host_copies = false;
    bool height_map = false;
    bool is_at_rest = false;  // nobody is watching each run, so they may be few
    Curiosity curiosity;
  };
  struct SessionOptions {
    bool checks = true;              // outputs against the reference
    bool may_ask = false;            // there is a user to settle what the command line leaves open
    bool prefers_simulator = false;  // to the CPU, where there is no GPU
    Path corrections;                // the file of the first input's, if one was named
  };

  // The choices must outlive the session.
  Session(const Choices& choices, const SessionOptions& session_options);

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const Source& source() const { return *inputs_.opened().source(); }
  [[nodiscard]] Messenger& messenger() { return messenger_; }
  [[nodiscard]] Inputs& inputs() { return inputs_; }
  [[nodiscard]] Chooser& chooser() { return chooser_; }
  [[nodiscard]] LiveLoop& live() { return live_; }
  [[nodiscard]] Measurer& measurer() { return measurer_; }
  [[nodiscard]] const Exporter& exporter() const { return exporter_; }

  // Each owner that has an `apply` for the edit's kind is given the edit.
  void apply(const ModelEdit& edit);
  // Once a frame: `collect` takes in finished work, and `advance` starts what is wanted next.
  void collect();
  void advance(const Needs& needs);
  // Stops all computing but an export, until the next `advance`.
  void suspend();
  // After `advance`: nothing more will change but the live time.
  [[nodiscard]] bool is_settled() const;

 private:
  void open(edit::Open open);
  void follow();
  void pause_all_but_measuring();

  Scene scene_;
  Machine background_;  // the same GPU with another stream, to keep out of the live time
  Messenger messenger_;
  Inputs inputs_;
  Chooser chooser_;
  LiveLoop live_;
  Deriver deriver_;
  Explainer explainer_;
  Corrector corrector_;
  SurfaceOwner surface_owner_;
  Measurer measurer_;
  KernelLoop kernels_;
  Exporter exporter_;
  Replayer replayer_;
};

}  // namespace ks
