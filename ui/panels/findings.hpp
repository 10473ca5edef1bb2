#pragma once

#include "ui/panels/frame.hpp"

// What the simulator found in the chosen variant.
namespace ks {

// Each finding with its lines of code, where the variant is a user's.
void draw_findings(const ImageFrame& frame);
void draw_printed(const Diagnosis& diagnosis);

// Pins the pixel that a finding spoils, and zooms in on it. Asked again, it goes to the next one's.
void go_to_spoiled_pixel(const ImageFrame& frame);

// "pixel (3, 5)", "column 3" or "value 3". Empty if the finding names none.
std::string spoiled_text(const Finding& finding, const Chosen& chosen);

}  // namespace ks
