#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ui/model/edits.hpp"
#include "ui/model/input_state.hpp"

namespace ks {

class FileBrowser {
 public:
  enum class Purpose : u8 { input, raw, truth, plain_image, missing_input };

  void open(Purpose purpose = Purpose::input);
  void draw(const InputState& input, Edits& edits);

 private:
  struct Item {
    std::string name;
    bool is_folder = false;
    bool is_chosen = false;
  };

  void enter(const std::filesystem::path& folder);
  // These return what the user has asked to open, if anything.
  std::vector<std::string> draw_path();
  std::vector<std::string> draw_items();
  std::vector<std::string> draw_buttons();
  [[nodiscard]] std::vector<std::string> chosen_paths() const;

  void explain_missing_input(Edits& edits);
  [[nodiscard]] Edit edit_for(const InputState& input, std::vector<std::string> paths) const;

  Purpose purpose_ = Purpose::input;
  bool is_opening_ = false;
  std::shared_ptr<const MissingInput> missing_;  // the last that was asked for
  std::filesystem::path folder_ = ".";
  std::string typed_path_;
  std::string column_;
  std::string error_;
  std::vector<Item> items_;
};

}  // namespace ks
