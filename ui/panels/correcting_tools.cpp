// The strip of buttons above a surface that can be corrected.
#include <utility>

#include "ui/panels/correcting.hpp"
#include "ui/style/widgets.hpp"

namespace ks {
namespace {

bool tool_button(const char* label, bool is_on, bool is_enabled, const char* help, float gap = 2) {
  if (gap > 0) same_line_if_fits(button_width(label), scaled(gap));
  ImGui::BeginDisabled(!is_enabled);
  const bool is_clicked = toggle_button(label, is_on);
  ImGui::EndDisabled();
  tooltip(help);
  return is_clicked;
}

void stack_buttons(const ImageFrame& frame, const SliceCorrections& own) {
  if (tool_button("leave out", own.is_left_out, true, "Makes this whole slice a gap (O).", 14))
    toggle_left_out(frame);
  if (tool_button(
          "most doubtful", false, true,
          "Goes to the slice with the most doubtful columns, and from there to the next (B)."))
    frame.edits.emplace_back(edit::GoToDoubt{});
  if (own.limit &&
      tool_button("limit all", false, true, "Makes this slice's rectangle that of every slice.")) {
    Corrections all = *frame.correcting.corrections;
    SliceCorrections rest = own;
    all.limit = std::exchange(rest.limit, std::nullopt);
    all.set(frame.input.current_slice, rest);
    frame.edits.emplace_back(edit::Correct{all});
  }
}

void draw_tool_hint(const ImageFrame& frame) {
  const Correcting& correcting = frame.correcting;
  const Tool tool = frame.view.tool;
  ImGui::SameLine();
  // No file is named here: a screenshot would show it, and it may be named after a patient.
  if (!correcting.why_unsaved.empty()) {
    text_within("not saved yet: " + correcting.why_unsaved, colour::bad);
  } else if (!correcting.is_known) {
    text_within(correcting.choice == "none" ? "corrections are off" : "reading the slices…",
                colour::quiet);
  } else if (tool != Tool::none) {
    text_within(tool == Tool::correct
                    ? "Click to pin the path, drag for no surface, right-click to remove."
                    : "Drag a rectangle to search in; right-click removes it.",
                colour::quiet);
  } else {
    text_within(correcting.corrections->empty() ? "" : "corrections saved", colour::quiet);
    std::string files;
    for (const std::string& note : correcting.notes) files += (files.empty() ? "" : "\n") + note;
    if (!files.empty()) tooltip(files);
  }
}

}  // namespace

void toggle_tool(ViewState& view, Tool tool) {
  view.tool = view.tool == tool ? Tool::none : tool;
}

void toggle_left_out(const ImageFrame& frame) {
  Corrections all = *frame.correcting.corrections;
  SliceCorrections own = all.own(frame.input.current_slice);
  own.is_left_out = !own.is_left_out;
  all.set(frame.input.current_slice, own);
  frame.edits.emplace_back(edit::Correct{all});
}

void draw_correcting_tools(const ImageFrame& frame) {
  const Correcting& correcting = frame.correcting;
  const SliceCorrections own = correcting.corrections->own(frame.input.current_slice);
  if (tool_button("correct", frame.view.tool == Tool::correct, true,
                  "A click then pins the path to a point, and a drag marks columns as having no "
                  "surface (C). The middle button pans.",
                  0))
    toggle_tool(frame.view, Tool::correct);
  if (tool_button("limit", frame.view.tool == Tool::limit, true,
                  "A drag then limits the search to a rectangle, and measures its samples (L)."))
    toggle_tool(frame.view, Tool::limit);
  if (tool_button("undo", false, correcting.can_undo, "Ctrl+Z", 14))
    frame.edits.emplace_back(edit::UndoCorrection{});
  if (tool_button("redo", false, correcting.can_redo, "Ctrl+Y"))
    frame.edits.emplace_back(edit::RedoCorrection{});
  if (tool_button("clear", false, own != SliceCorrections{}, "Removes this slice's corrections.")) {
    Corrections all = *correcting.corrections;
    all.set(frame.input.current_slice, {});
    frame.edits.emplace_back(edit::Correct{all});
  }
  if (frame.input.slice_count > 1) stack_buttons(frame, own);
  draw_tool_hint(frame);
}

}  // namespace ks
