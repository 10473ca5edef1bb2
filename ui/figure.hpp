#pragma once

#include "ui/model/figure_options.hpp"
#include "ui/panels/panels.hpp"

// The image or one plot alone, for a paper or a post.
namespace ks {

// Shows what the window does, and changes nothing of it. Throws Refusal. Its first row is the
// lowest, as OpenGL has it.
Image draw_figure(const Frame& window, const FigureOptions& figure);

}  // namespace ks
