#pragma once

#include "ui/panels/file_browser.hpp"
#include "ui/panels/panels.hpp"

// The modal windows, each in the file of its name.
namespace ks {

class ExportDialog {
 public:
  void open(const Scene& scene);
  void draw(const Frame& frame);
  // What was last asked for with this input and filter, or a likely name.
  [[nodiscard]] edit::Export destination(const Scene& scene);

 private:
  void choose_format(const Scene& scene);

  bool is_opening_ = false;
  std::string stem_;  // of the suggestion that `output_` began as
  std::string output_;
  bool has_picture_ = false;
};

class SpacingDialog {
 public:
  void open(const Scene& scene);
  void draw(const Frame& frame);

 private:
  bool is_opening_ = false;
  std::array<std::string, 3> fields_;
};

class KernelDialog {
 public:
  void open(const Scene& scene);
  void draw(Edits& edits);

 private:
  void choose(const std::string& filter);

  bool is_opening_ = false;
  edit::NewKernel kernel_;
};

class FigureDialog {
 public:
  void open() { is_opening_ = true; }
  void draw(const Frame& frame);

 private:
  void choose_subject(const Frame& frame);

  bool is_opening_ = false;
  FigureOptions figure_;
  bool has_caption_ = true;
  std::string caption_;  // empty for the usual one
};

// Open for as long as the scene has a prompt.
class RawDialog {
 public:
  void draw(const Frame& frame, Bridge& bridge);

 private:
  void draw_preview(const SharedInput& preview, Bridge& bridge);

  RawLayout layout_;
  std::weak_ptr<const Input> shown_;
  std::optional<InteropTexture> texture_;
  std::optional<RenderTarget> target_;
  std::optional<Painter> painter_;
};

struct Dialogs {
  FileBrowser browser;
  ExportDialog exporting;
  SpacingDialog spacing;
  KernelDialog kernel;
  FigureDialog figure;
  RawDialog raw;
  bool opens_shortcuts = false;
};

}  // namespace ks
