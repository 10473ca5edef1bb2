#pragma once

#include <future>

#include "app/session/display_meter.hpp"
#include "app/session/pacer.hpp"
#include "app/session/session.hpp"
#include "ui/interface.hpp"

namespace ks {

struct FrameTarget {
  Size pixels;
  float scale = 1;
  const RenderTarget* texture = nullptr;  // or else the window
  // Software OpenGL spends most of a frame on filling pixels, so those that nobody sees are left.
  bool is_seen = true;
};

// The session and the interface, joined frame by frame. It needs a current OpenGL context, of a
// window or of none.
class Workbench {
 public:
  Workbench(const Choices& choices, const Options& options, bool has_user);

  void frame(const FrameTarget& target, bool is_at_rest = false);
  void apply(const Edit& edit);
  // A frame without its drawing: takes in finished work, and starts what is wanted next.
  void work(bool is_at_rest);
  // How much another frame would have to show, if the user does nothing.
  [[nodiscard]] Activity activity();

  // At the end: finishes what is being saved, and says what is not.
  void close();

  // The picture as a PNG, with the experiment in it unless that is turned off.
  [[nodiscard]] Writer with_record(Image picture);
  [[nodiscard]] Image figure(const FigureOptions& options);

  [[nodiscard]] bool wants_to_quit() const { return wants_to_quit_; }
  void stay_open() { wants_to_quit_ = false; }
  [[nodiscard]] Session& session() { return session_; }
  [[nodiscard]] Interface& interface() { return interface_; }

 private:
  void look_as_asked(const Options& options, const KernelShelf& shelf);
  void time_display(Clock::time_point frame_start);
  // In the background, as kernelscope-WHAT-N.EXTENSION, in that folder or else the current one.
  void save(const std::string& what, const std::string& extension, Writer write,
            const Path& folder = {});
  // Also says how the saves went that end within that time.
  void collect(Clock::duration patience = {});
  void copy(const std::string& text, const std::string& what);

  void carry_out(const ModelEdit& edit) { session_.apply(edit); }
  void carry_out(edit::Quit) { wants_to_quit_ = true; }
  void carry_out(const edit::CopyText& what) { copy(what.text, what.text); }
  void carry_out(const edit::CopyCommand& what);
  void carry_out(edit::CopyExplanation);
  void carry_out(edit::ResetEverything);
  void carry_out(edit::SaveWindow);
  void carry_out(edit::SaveOutput);
  void carry_out(const edit::SaveFigure& what);
  void carry_out(const edit::SaveBenchmarks& what);

  Session session_;
  const Scene& scene_ = session_.scene();
  Messenger& messenger_ = session_.messenger();
  Interface interface_;
  ViewState& view_ = interface_.view();
  std::optional<DisplayMeter> meter_;
  bool wants_to_quit_ = false;
  int frames_until_screenshot_ = 0;
  Clock::time_point last_frame_;
  std::vector<std::future<Path>> saving_;
};

// In recorder.cpp. The experiment on display, without any folder's name.
Record record_of(const Scene& scene, const Source& source, const ViewState& view);

// The bound framebuffer, the right way up.
Image screenshot_of(Size pixels);

// --size, if given. Throws UsageError.
std::optional<Size> interface_size(const Options& options);

}  // namespace ks
