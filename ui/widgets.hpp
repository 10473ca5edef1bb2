#pragma once

#include <string>
#include <string_view>

#include "gpu/measure/verdict.hpp"
#include "ui/theme.hpp"

// Small pieces that several panels use. Text given to these is never a format or an ImGui label, so
// a file's name may hold % or ##.
namespace ks {

void text(std::string_view words, ImU32 ink = colour::text, Font face = Font::text);
void paragraph(std::string_view words, ImU32 ink = colour::quiet);
// On the same line as the last item, against the right edge.
void text_at_right(std::string_view words, ImU32 ink = colour::text);
void heading(const char* title);
// For the last item, even a disabled one.
void tooltip(std::string_view words);

// Starts a line with a label, and makes the next item fill the rest of it, less `spare`.
void field_label(std::string_view label, std::string_view help = {}, float spare = 0);
// A button that stays lit.
bool toggle_button(const char* label, bool is_on, float width = 0);

// Words on a dark plate. `anchor` says which of its points lies at `place`: (0, 0) is top left.
void plate(ImVec2 place, ImVec2 anchor, const std::string& words, ImU32 ink = colour::text);

ImU32 colour_of(Outcome outcome);
std::string percent_text(double fraction);
// A sample, short enough to print in a pixel or a status line.
std::string sample_text(double value, SampleType type);
// "tuned 32×4"
std::string variant_text(const Variant& variant, Block block);
std::string block_text(Block block);

}  // namespace ks
