#pragma once

#include "ui/panels/file_browser.hpp"
#include "ui/panels/panels.hpp"

// The modal windows, each in the file of its name.
namespace ks {

class ExportDialog {
 public:
  void open(const InputState& input, const Chosen& chosen);
  void draw(const InputState& input, const Chosen& chosen, Edits& edits);
  // What was last asked for with this input and filter, or a likely name.
  [[nodiscard]] edit::Export destination(const InputState& input, const Chosen& chosen);

 private:
  void choose_format(const InputState& input, const Chosen& chosen);
  void choose_extras(const InputState& input);

  bool is_opening_ = false;
  std::string stem_;  // of the suggestion that `output_` began as
  FolderView files_;
  std::string output_;
  bool has_picture_ = false;
  bool has_confidence_ = false;
  bool has_height_map_ = false;
  double refractive_index_ = 1;
  bool names_files_ = false;
};

class SpacingDialog {
 public:
  void open(const SourceOptions& reading);
  void draw(const InputState& input, Edits& edits);

 private:
  bool is_opening_ = false;
  std::array<std::string, 3> fields_;
  std::optional<std::size_t> wanted_focus_;
};

class SelectionDialog {
 public:
  void open() { is_opening_ = true; }
  void draw(const InputState& input, Edits& edits);

 private:
  bool is_opening_ = false;
};

class KernelDialog {
 public:
  void open(const Filter& filter);
  void draw(Edits& edits);

 private:
  void choose(const std::string& filter);

  bool is_opening_ = false;
  FolderView files_;
  edit::NewKernel kernel_;
};

class FigureDialog {
 public:
  void open();
  void draw(const Frame& frame);

 private:
  void choose_subject(const Frame& frame);

  bool is_opening_ = false;
  FolderView files_;
  FigureOptions figure_;
  bool has_caption_ = true;
  std::string caption_;  // empty for the usual one
};

// The dialog is open for as long as there is a prompt.
class RawDialog {
 public:
  void draw(const std::optional<RawPrompt>& prompt, Bridge& bridge, Edits& edits);

 private:
  void draw_preview(const SharedInput& preview, Bridge& bridge);

  RawLayout layout_;
  std::weak_ptr<const Input> shown_;
  std::optional<InteropTexture> texture_;
  std::optional<RenderTarget> target_;
  std::optional<Painter> painter_;
};

// The dialog is open for as long as there is a prompt.
class ColumnDialog {
 public:
  void draw(const std::optional<ColumnPrompt>& prompt, Edits& edits);

 private:
  int chosen_ = 0;
};

struct Dialogs {
  FileBrowser browser;
  ExportDialog exporting;
  SpacingDialog spacing;
  SelectionDialog selection;
  KernelDialog kernel;
  FigureDialog figure;
  RawDialog raw;
  ColumnDialog columns;
  bool opens_shortcuts = false;
};

}  // namespace ks
