#pragma once

#include <string>
#include <vector>

#include "ui/model/edits.hpp"
#include "ui/model/input_state.hpp"
#include "ui/panels/folder_view.hpp"

namespace ks {

// The dialog that opens files.
class FileBrowser {
 public:
  enum class Purpose : u8 { input, raw, truth, plain_image, missing_input };

  void open(Purpose purpose = Purpose::input);
  void draw(const InputState& input, Edits& edits);

 private:
  // Returns what the user has asked to open, if anything.
  std::vector<std::string> draw_choice();
  void explain_missing_input(Edits& edits);
  [[nodiscard]] Edit edit_for(const InputState& input, std::vector<std::string> paths) const;

  Purpose purpose_ = Purpose::input;
  bool is_opening_ = false;
  std::shared_ptr<const MissingInput> missing_;  // the last that was asked for
  FolderView files_;
};

}  // namespace ks
