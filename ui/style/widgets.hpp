#pragma once

#include <string>
#include <string_view>

#include "gpu/run/verdict.hpp"
#include "ui/model/words.hpp"
#include "ui/style/theme.hpp"

// Small pieces that several panels use. Text given to these is never a format or an ImGui label, so
// a file's name may hold % or ##.
namespace ks {

void text(std::string_view words, ImU32 ink = colour::text, Font face = Font::text);
void paragraph(std::string_view words, ImU32 ink = colour::quiet, Font face = Font::text);
// One line, which ends in … where it would not leave `spare` of the width. A tooltip has the rest.
void text_within(std::string_view words, ImU32 ink = colour::text, float spare = 0);
// Puts the next items, which are this wide, on the last item's line if they fit there. A gap of -1
// is the usual one.
void same_line_if_fits(float width, float gap = -1);
// After the last item if the words fit there, else as a paragraph under it.
void next_text(std::string_view words, ImU32 ink = colour::text, float gap = -1);
float button_width(const char* label);
// On the same line as the last item, against the right edge.
void text_at_right(std::string_view words, ImU32 ink = colour::text);
// Puts the next items, which are this wide, there too.
void align_right(float width);
void heading(const char* title);
// For the last item, even a disabled one.
void tooltip(std::string_view words);

// Starts a line with a label, and makes the next item fill the rest of it, less `spare`.
void field_label(std::string_view label, std::string_view help = {}, float spare = 0);
// A button that stays lit.
bool toggle_button(const char* label, bool is_on, float width = 0);

// Such buttons in a row, of which one is lit. Returns the one that was clicked.
std::optional<int> switch_buttons(std::initializer_list<const char*> labels, int lit,
                                  std::string_view help = {});
// A width of 0 leaves that to the field.
bool begin_combo(const char* id, std::string_view chosen, float width = 0);
// A clickable item of a list or a combo.
bool selectable(std::string_view words, bool is_chosen, bool is_enabled = true);
// A modal window in the middle of the screen, of at most this size; a height of 0 fits its content.
bool begin_dialog(const char* title, ImVec2 size);
// A Cancel button, or Esc while no list is open over the dialog.
bool is_cancelled(const char* label = "Cancel");
// Call it at the end of a frame: Esc closes the menus and lists that are open.
void close_menus_on_escape();

// Words on a dark plate, wrapped to the width that is being drawn in. `anchor` says which of its
// points lies at `place`: (0, 0) is top left. Returns the plate's height.
float plate(ImVec2 place, ImVec2 anchor, const std::string& words, ImU32 ink = colour::text);

// A bar of a round length, that ends at `corner`. Its units are µm, or the image's pixels.
enum class Bar : u8 { level, upright, in_pixels };
void scale_bar(ImVec2 corner, double units_per_pixel, Bar kind = Bar::level);

ImU32 colour_of(Outcome outcome);

// Whether the left button's last press has moved too far to be a click. It still says so on
// release.
bool has_dragged();

}  // namespace ks
