#pragma once

#include "ui/panels/file_browser.hpp"
#include "ui/panels/panels.hpp"

namespace ks {

// The menu bar, and the keys of its items.
void draw_menu(const Frame& frame, FileBrowser& browser);

}  // namespace ks
