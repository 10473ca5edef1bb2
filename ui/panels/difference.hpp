#pragma once

#include "ui/panels/panels.hpp"

// The difference view: where the result is not that of another variant.
namespace ks {

// Turns to the difference view, and wants a jump.
void jump_to_next_difference(const ImageFrame& frame, Direction direction);
// Moves the focus, if a jump is wanted and the differences are known.
void jump_to_difference(const ImageFrame& frame);

// Over the canvas.
void draw_difference_marks(const ImageFrame& frame, const Difference& difference);

// The other variant, the count, the buttons that jump, and both values at the focus.
void draw_difference_bar(const ImageFrame& frame);

// In place of the plots of a, b and c.
void draw_series_difference(const ImageFrame& frame, const Difference& difference);

}  // namespace ks
