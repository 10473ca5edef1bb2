#pragma once

#include "ui/panels/frame.hpp"

// What the simulator found in the chosen variant.
namespace ks {

// The wrong ones, from the live run if it has any, and then the slow ones.
std::vector<Finding> findings_on_display(const ImageFrame& frame);
ImU32 colour_of(const Finding& finding);

// Each of those with its lines of code.
void draw_findings(const ImageFrame& frame);
// After the last item: "mine.cu:12", which a click shows in the source.
void line_link(const SourceLine& place, const ImageFrame& frame);
void draw_printed(const Diagnosis& diagnosis);

// Pins the pixel that a finding spoils, and zooms in on it. Asked again, it goes to the next one's.
void go_to_spoiled_pixel(const ImageFrame& frame);

// "pixel (3, 5)", "column 3" or "value 3"
std::string output_text(const std::array<int, 2>& place, const Chosen& chosen);

}  // namespace ks
