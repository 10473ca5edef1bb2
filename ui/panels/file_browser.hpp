#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ui/scene.hpp"

namespace ks {

class FileBrowser {
 public:
  void open();
  void draw(Edits& edits);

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

  bool is_opening_ = false;
  std::filesystem::path folder_ = ".";
  std::string typed_path_;
  std::string column_;
  std::string error_;
  std::vector<Item> items_;
};

}  // namespace ks
