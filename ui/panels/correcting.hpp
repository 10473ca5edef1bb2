#pragma once

#include "ui/panels/frame.hpp"

// Correcting a surface, for a filter that reviews it.
namespace ks {

// In correcting_tools.cpp.
void draw_correcting_tools(const ImageFrame& frame);
void toggle_tool(ViewState& view, Tool tool);
void toggle_left_out(const ImageFrame& frame);

// In correcting_canvas.cpp. The first is for just after the canvas's own button.
void correct_with_pointer(const ImageFrame& frame);
void draw_correction_marks(const ImageFrame& frame);

}  // namespace ks
