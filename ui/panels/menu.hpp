#pragma once

#include "ui/panels/dialogs.hpp"

namespace ks {

// The menu bar, and the keys of its items.
void draw_menu(const Frame& frame, Dialogs& dialogs);

}  // namespace ks
