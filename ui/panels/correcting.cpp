// Correcting a surface: the strip of tools, what the pointer does with them, and their marks.
#include <algorithm>
#include <cmath>
#include <utility>

#include "ui/model/words.hpp"
#include "ui/panels/panels.hpp"

namespace ks {
namespace {

constexpr float pin_radius = 4;

// Asks for the corrections as `change` leaves those of this slice, and the limit that all share.
void correct(const Frame& frame,
             const std::function<void(SliceCorrections&, std::optional<Rectangle>&)>& change) {
  Corrections all = *frame.scene.correcting.corrections;
  SliceCorrections own = all.own(frame.input.current_slice);
  change(own, all.limit);
  all.set(frame.input.current_slice, own);
  frame.ask(edit::Correct{all});
}

// The marks of the surface that is being corrected, as the top's; and back again.
SliceCorrections facing(const Frame& frame, const SliceCorrections& own) {
  return frame.view.corrected == Surface::bottom ? own.upside_down() : own;
}

void stack_buttons(const Frame& frame, const SliceCorrections& own) {
  if (button("leave out", "Makes this whole slice a gap (O).",
             {.is_lit = own.is_left_out, .gap = scaled(14)}))
    toggle_left_out(frame);
  if (button("most doubtful",
             "Goes to the slice with the most doubtful columns, and from there to the next (B).",
             {.gap = scaled(2)}))
    frame.ask(edit::GoToDoubt{});
  if (own.limit &&
      button("limit all", "Makes this slice's rectangle that of every slice.", {.gap = scaled(2)}))
    correct(frame,
            [](SliceCorrections& it, auto& shared) { shared = std::exchange(it.limit, {}); });
}

void draw_tool_hint(const Correcting& correcting, Tool tool) {
  ImGui::SameLine();
  // No file is named here: a screenshot would show it, and it may be named after a patient.
  if (!correcting.why_unsaved.empty()) {
    text_within("not saved yet: " + correcting.why_unsaved, colour::bad);
  } else if (!correcting.is_known) {
    text_within(correcting.choice == "none" ? "corrections are off" : "reading the slices…",
                colour::quiet);
  } else if (tool == Tool::correct) {
    text_within("Click to pin, drag for a gap.", colour::quiet);
    tooltip(
        "A click pins the path there, a drag marks columns as having no surface, and a right-click "
        "removes either.");
  } else if (tool == Tool::limit) {
    text_within("Drag a rectangle to search in.", colour::quiet);
    tooltip("The surface is sought only inside it. A right-click removes it.");
  } else {
    text_within(correcting.corrections->empty() ? "" : "corrections saved", colour::quiet);
    std::string files;
    for (const std::string& note : correcting.notes) add_line(files, note);
    tooltip(files);
  }
}

Rectangle whole_slice(const Frame& frame) {
  return {{0, frame.current.grey->width() - 1}, {0, frame.current.grey->height() - 1}};
}

// The nearest pin, else the gap under the pointer.
void remove_under_pointer(const ViewState& view, SliceCorrections& own) {
  const auto distance = [&](Pin pin) {
    const ImVec2 apart = view.centre_on_screen({pin.column, pin.row}) - ImGui::GetMousePos();
    return std::hypot(apart.x, apart.y);
  };
  const auto nearest = std::ranges::min_element(own.pins, {}, distance);
  if (nearest != own.pins.end() && distance(*nearest) <= scaled(3 * pin_radius)) {
    own.pins.erase(nearest);
  } else {
    const int column = view.pixel_at(ImGui::GetMousePos()).x;
    std::erase_if(own.gaps, [&](Stretch columns) { return columns.has(column); });
  }
}

ImU32 ink_of(Surface surface) {
  return surface == Surface::top ? colour::accent : colour::yellow;
}

void draw_gap(const ViewState& view, const Rectangle& part, ImU32 ink) {
  const Box box = view.box_on_screen(part);
  paint_box(box, colour::faded(ink, 44));
  draw_list().AddRect(box.min, box.max, colour::faded(ink, 140));
}

void draw_marks(const Frame& frame, const SliceCorrections& own, ImU32 ink) {
  for (const Stretch columns : own.gaps)
    draw_gap(frame.view, {columns, whole_slice(frame).rows}, ink);
  for (const Pin pin : own.pins) {
    const ImVec2 centre = frame.view.centre_on_screen({pin.column, pin.row});
    draw_list().AddCircleFilled(centre, scaled(pin_radius + 1.5F), colour::canvas);
    draw_list().AddCircleFilled(centre, scaled(pin_radius), ink);
  }
}

// A strip along the top, which also shows the doubt of gaps, and needs no eye for colour.
void draw_doubt_strip(const ViewState& view, const std::vector<float>& confidence, float lower) {
  const float top = std::max(view.to_screen(0, 0).y, view.canvas.min.y) + lower;
  for (int x = 0; x < std::ssize(confidence); ++x) {
    const int first = x;
    while (x < std::ssize(confidence) && confidence[x] < doubtful_below) ++x;
    if (x == first) continue;
    const float left = view.to_screen(first, 0).x;
    const float right = std::max(view.to_screen(x, 0).x, left + 1);
    paint_box({{left, top}, {right, top + scaled(4)}}, colour::doubt);
  }
}

}  // namespace

void toggle_left_out(const Frame& frame) {
  correct(frame, [](SliceCorrections& own, auto&) { own.is_left_out = !own.is_left_out; });
}

void draw_correcting_tools(const Frame& frame) {
  const Correcting& correcting = frame.scene.correcting;
  const SliceCorrections own = correcting.corrections->own(frame.input.current_slice);
  ViewState& view = frame.view;
  if (button("correct",
             "A click then pins the path to a point, and a drag marks columns as having no surface "
             "(C). The middle button pans.",
             {.is_lit = view.tool == Tool::correct}))
    view.toggle_tool(Tool::correct);
  if (frame.chosen.filter->finds_bottom && view.tool == Tool::correct) {
    ImGui::SameLine(0, scaled(6));
    edit_switch({"top", "bottom"}, view.corrected, "The surface that a click or a drag corrects.");
  }
  if (button("limit", "A drag then limits the search to a rectangle, and measures its samples (L).",
             {.is_lit = view.tool == Tool::limit, .gap = scaled(2)}))
    view.toggle_tool(Tool::limit);
  if (button("undo", "Ctrl+Z", {.is_enabled = correcting.can_undo, .gap = scaled(14)}))
    frame.ask(edit::UndoCorrection{});
  if (button("redo", "Ctrl+Y", {.is_enabled = correcting.can_redo, .gap = scaled(2)}))
    frame.ask(edit::RedoCorrection{});
  if (button("clear", "Removes this slice's corrections.",
             {.is_enabled = own != SliceCorrections{}, .gap = scaled(2)}))
    correct(frame, [](SliceCorrections& it, auto&) { it = {}; });
  if (frame.input.slice_count > 1) stack_buttons(frame, own);
  draw_tool_hint(correcting, view.tool);
}

void correct_with_pointer(const Frame& frame) {
  const bool limits = frame.view.tool == Tool::limit;
  const bool is_released =
      ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(ImGuiMouseButton_Left);
  const bool removes = ImGui::IsItemHovered() && ImGui::IsMouseClicked(ImGuiMouseButton_Right);
  frame.view.is_dragging_tool =
      ImGui::IsItemActive() && ImGui::IsMouseDown(ImGuiMouseButton_Left) && has_dragged();
  if (!is_released && !removes) return;

  correct(frame, [&](SliceCorrections& own, std::optional<Rectangle>& shared_limit) {
    const auto [x, y] = frame.view.pixel_at(ImGui::GetMousePos());
    own = facing(frame, own);
    if (removes && limits) {
      (own.limit ? own.limit : shared_limit).reset();
    } else if (removes) {
      remove_under_pointer(frame.view, own);
    } else if (!has_dragged()) {
      if (!limits && whole_slice(frame).has({x, y})) own.add_pin({x, y});
    } else if (const std::optional<Rectangle> part =
                   dragged_rectangle(frame, *frame.current.grey)) {
      if (limits) own.limit = part;
      if (!limits) own.add_gap(part->columns);
    }
    own = facing(frame, own);
  });
}

void draw_correction_marks(const Frame& frame) {
  const ViewState& view = frame.view;
  const SliceCorrections own =
      frame.scene.correcting.corrections->in_force(frame.input.current_slice);
  if (const SharedReview& it = frame.surfaces.reviewed.review) {
    draw_doubt_strip(view, it->confidence, 0);
    draw_doubt_strip(view, it->bottom_confidence, scaled(6));
  }
  draw_marks(frame, own, ink_of(Surface::top));
  if (frame.chosen.filter->finds_bottom)
    draw_marks(frame, own.upside_down(), ink_of(Surface::bottom));
  const std::optional<Rectangle> dragged = view.tool != Tool::none && view.is_dragging_tool
                                               ? dragged_rectangle(frame, *frame.current.grey)
                                               : std::nullopt;
  if (dragged && view.tool == Tool::correct) draw_gap(view, *dragged, ink_of(view.corrected));
  if (const auto& limit = dragged && view.tool == Tool::limit ? dragged : own.limit)
    paint_outline(view.box_on_screen(*limit), colour::accent);
  if (own.is_left_out)
    plate(view.canvas.centre(), {0.5F, 0.5F}, "This slice is left out.", colour::accent);
}

}  // namespace ks
