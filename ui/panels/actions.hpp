#pragma once

#include "ui/panels/dialogs.hpp"

namespace ks {

// One row serves the menu, the keyboard and the sheet of shortcuts, so they cannot disagree.
struct Action {
  const char* menu;
  const char* label;
  const char* key_name;
  ImGuiKeyChord key;
  std::function<void()> perform;
  bool is_ticked = false;
};

std::vector<Action> actions_for(const Frame& frame, Dialogs& dialogs);
void obey_keys(const std::vector<Action>& actions);

// In shortcuts.cpp.
void draw_shortcuts(const std::vector<Action>& actions, bool is_opening);

}  // namespace ks
